//! Written by `ridgetree fit` from 1474 prints of 332 fingers.

#![allow(clippy::approx_constant, reason = "fitted numbers")]

use std::borrow::Cow;

use crate::model::Model;

pub const VERSION: u32 = 1910418282;

pub static RIDGES: Model = Model {
    weights: [
        0.0000, // distortion
        0.0000, // pairs' confidence
        0.0000, // log of pairs, by side
        0.0000, // flow close, by side
        0.0000, // support for each minutia
        2.8684, // support over side
        1.1373, // paired share, by side
        0.5486, // crowding over side
        0.6248, // unpaired over area
        -5.4158, // unpaired near pairs, over area
        -0.1500, // sure unpaired for each pair
        -35.2233, // overlap's quality
        -23.0067, // flow apart near pairs, by side
        -3.9280, // constant
        -11.4190, // fewness
        -3.9038, // smallness
        -2.4578, // log of areas
        0.9063, // log of minutiae
        -2.2014, // coarseness
        -2.0800, // coarseness, by side
        2.1331, // prints' quality
        3.4191, // prints' quality, by side
        -5.2320, // side
        -2.3603, // aligned by flow
        -33.0098, // period apart
        8.1419, // period correlation
        -5.9436, // period correlation, by side
        -0.7127, // even over one cell
        3.1490, // even over two cells
        -1.6459, // plainer print
        0.9616, // less plain print
        4.5279, // even over squares
        4.1088, // even at bends
        11.9038, // even far from pairs
        33.7967, // steady at bends
        41.6125, // steady flow
        5.2144, // in phase near pairs
        6.7275, // bends
    ],
    levels: Cow::Borrowed(&[-33.360, -11.885, -8.416, -5.316, -2.525, 0.177, 2.641, 5.016, 7.087, 9.730]),
};

pub static SMALL_RIDGES: Model = Model {
    weights: RIDGES.weights,
    levels: Cow::Borrowed(&[-33.360, -11.885, -8.396, -4.857, -1.689, 1.204, 3.829, 6.550, 9.145, 12.124]),
};

pub static MINUTIAE: Model = Model {
    weights: [
        -27.0144, // distortion
        -3.8596, // pairs' confidence
        -1.5610, // log of pairs, by side
        7.4706, // flow close, by side
        30.2937, // support for each minutia
        2.9650, // support over side
        14.5555, // paired share, by side
        0.0474, // crowding over side
        1.1462, // unpaired over area
        -1.9243, // unpaired near pairs, over area
        -1.2948, // sure unpaired for each pair
        -9.4216, // overlap's quality
        0.6315, // flow apart near pairs, by side
        -23.9938, // constant
        20.7475, // fewness
        -7.8365, // smallness
        0.5229, // log of areas
        1.6063, // log of minutiae
        0.0000, // coarseness
        0.0000, // coarseness, by side
        0.0000, // prints' quality
        0.0000, // prints' quality, by side
        0.0000, // side
        0.0000, // aligned by flow
        0.0000, // period apart
        0.0000, // period correlation
        0.0000, // period correlation, by side
        0.0000, // even over one cell
        0.0000, // even over two cells
        0.0000, // plainer print
        0.0000, // less plain print
        0.0000, // even over squares
        0.0000, // even at bends
        0.0000, // even far from pairs
        0.0000, // steady at bends
        0.0000, // steady flow
        0.0000, // in phase near pairs
        0.0000, // bends
    ],
    levels: Cow::Borrowed(&[-28.291, -9.441, -6.762, -4.494, -2.471, -0.485, 1.671, 4.053, 6.214, 8.602]),
};

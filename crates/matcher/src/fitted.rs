//! Written by `ridgetree fit` from 1474 prints of 332 fingers.

#![allow(clippy::approx_constant, reason = "fitted numbers")]

use std::borrow::Cow;

use crate::model::Model;

pub const VERSION: u32 = 2910564638;

pub static RIDGES: Model = Model {
    weights: [
        0.0000, // distortion
        0.0000, // pairs' confidence
        0.0000, // log of pairs, by side
        0.0000, // flow close, by side
        0.0000, // support for each minutia
        2.8656, // support over side
        -0.7085, // paired share, by side
        0.6077, // crowding over side
        0.4022, // unpaired over area
        -6.0520, // unpaired near pairs, over area
        0.5285, // sure unpaired for each pair
        -28.7466, // overlap's quality
        -21.2747, // flow apart near pairs, by side
        -4.0626, // constant
        -4.1921, // fewness
        -6.4601, // smallness
        -2.0249, // log of areas
        0.9052, // log of minutiae
        -2.7349, // coarseness
        -1.9517, // coarseness, by side
        0.4090, // prints' quality
        2.4927, // prints' quality, by side
        -4.4634, // side
        -34.7915, // period apart
        5.8340, // period correlation
        -4.2817, // period correlation, by side
        -0.7384, // even over one cell
        3.3132, // even over two cells
        0.2169, // even over three cells
        4.0707, // even over squares
        3.8160, // even at bends
        4.8621, // even far from pairs
        32.9844, // steady at bends
        35.6891, // steady flow
        2.3183, // in phase near pairs
        6.7963, // bends
    ],
    levels: Cow::Borrowed(&[-16.150, -11.086, -7.919, -5.191, -2.547, -0.134, 2.334, 4.566, 7.141, 9.805]),
};

pub static MINUTIAE: Model = Model {
    weights: [
        -28.0436, // distortion
        -3.3852, // pairs' confidence
        -1.1304, // log of pairs, by side
        6.1139, // flow close, by side
        31.8857, // support for each minutia
        3.0289, // support over side
        13.3737, // paired share, by side
        -0.2499, // crowding over side
        1.2274, // unpaired over area
        -1.7426, // unpaired near pairs, over area
        -1.6746, // sure unpaired for each pair
        -11.7258, // overlap's quality
        -8.4644, // flow apart near pairs, by side
        -21.1830, // constant
        21.6198, // fewness
        -9.0540, // smallness
        0.3327, // log of areas
        1.0717, // log of minutiae
        0.0000, // coarseness
        0.0000, // coarseness, by side
        0.0000, // prints' quality
        0.0000, // prints' quality, by side
        0.0000, // side
        0.0000, // period apart
        0.0000, // period correlation
        0.0000, // period correlation, by side
        0.0000, // even over one cell
        0.0000, // even over two cells
        0.0000, // even over three cells
        0.0000, // even over squares
        0.0000, // even at bends
        0.0000, // even far from pairs
        0.0000, // steady at bends
        0.0000, // steady flow
        0.0000, // in phase near pairs
        0.0000, // bends
    ],
    levels: Cow::Borrowed(&[-13.776, -9.712, -6.840, -4.471, -2.329, -0.259, 2.187, 4.765, 6.600, 9.056]),
};

//! Written by `ridgetree fit` from 1474 prints of 332 fingers.

#![allow(clippy::approx_constant, reason = "fitted numbers")]

use std::borrow::Cow;

use crate::model::Model;

pub const VERSION: u32 = 568710812;

pub static RIDGES: Model = Model {
    weights: [
        0.0000, // strain
        0.0000, // distortion
        0.0000, // pairs' confidence
        0.0000, // log of pairs
        0.0000, // flow apart
        0.0000, // area of overlap
        -16.1138, // constant
        -1.8276, // fewness
        0.5301, // smallness
        0.4669, // support
        18.8797, // support for each minutia
        -1.8447, // log of pairs, by side
        -0.1057, // crowding, by side
        -7.6407, // overlap's quality
        1.2761, // paired share, by side
        13.8877, // flow close
        -8.8577, // flow close, by side
        -0.5577, // unpaired
        -23.1515, // period ratio
        3.9378, // period correlation
        -0.1859, // steady at pairs
        0.6689, // in phase at pairs
        36.2902, // steady bend
        7.2311, // even along lines
        -7.9871, // even over squares
        16.1329, // even over squares, by side
        6.5056, // even along diagonals
        1.4048, // even along long lines
        15.6264, // even bend
    ],
    levels: Cow::Borrowed(&[-27.378, -9.152, -6.272, -4.167, -2.422, -0.880, 0.547, 1.929, 3.322, 4.901]),
};

pub static MINUTIAE: Model = Model {
    weights: [
        1.8524, // strain
        -14.8946, // distortion
        1.1586, // pairs' confidence
        -5.5222, // log of pairs
        2.9165, // flow apart
        -0.5818, // area of overlap
        -3.5984, // constant
        0.6222, // fewness
        -6.7597, // smallness
        0.8526, // support
        34.0452, // support for each minutia
        -4.4896, // log of pairs, by side
        -0.2688, // crowding, by side
        -1.9844, // overlap's quality
        1.3836, // paired share, by side
        1.1637, // flow close
        2.0204, // flow close, by side
        0.0000, // unpaired
        0.0000, // period ratio
        0.0000, // period correlation
        0.0000, // steady at pairs
        0.0000, // in phase at pairs
        0.0000, // steady bend
        0.0000, // even along lines
        0.0000, // even over squares
        0.0000, // even over squares, by side
        0.0000, // even along diagonals
        0.0000, // even along long lines
        0.0000, // even bend
    ],
    levels: Cow::Borrowed(&[-16.675, -5.322, -3.795, -2.803, -2.216, -0.800, 0.700, 2.483, 3.933, 5.624]),
};

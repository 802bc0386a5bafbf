//! Written by `ridgetree fit` from 1474 prints of 332 fingers.

#![allow(clippy::approx_constant, reason = "fitted numbers")]

use std::borrow::Cow;

use crate::model::Model;

pub const VERSION: u32 = 912871726;

pub static RIDGES: Model = Model {
    weights: [
        0.0000, // strain
        0.0000, // distortion
        0.0000, // pairs' confidence
        0.0000, // log of pairs
        0.0000, // flow apart
        0.0000, // area of overlap
        -21.0212, // constant
        0.1675, // support
        11.1838, // support for each minutia
        -1.1329, // log of pairs, by side
        -0.0708, // crowding, by side
        -10.8725, // overlap's quality
        -0.1043, // unpaired
        10.6336, // paired share, by side
        3.1159, // flow close
        -4.3630, // flow close, by side
        -5.2699, // period ratio
        1.5144, // period correlation
        0.3865, // steady at pairs
        0.3868, // in phase at pairs
        300.2263, // steady bend
        -1.6240, // even along lines
        -4.9698, // even over squares
        6.4811, // even over squares, by side
        23.4791, // even along diagonals
        13.7186, // even along long lines
        154.2298, // even bend
    ],
    levels: Cow::Borrowed(&[-23.258, -10.889, -8.681, -6.933, -5.494, -4.144, -2.877, -1.747, -0.388, 1.017]),
};

pub static MINUTIAE: Model = Model {
    weights: [
        1.7668, // strain
        -9.2805, // distortion
        0.6832, // pairs' confidence
        -3.8605, // log of pairs
        0.7988, // flow apart
        -1.1278, // area of overlap
        -7.2096, // constant
        0.6918, // support
        17.9270, // support for each minutia
        -2.4016, // log of pairs, by side
        -0.3135, // crowding, by side
        -3.2281, // overlap's quality
        0.1237, // unpaired
        5.2429, // paired share, by side
        2.5532, // flow close
        -1.2361, // flow close, by side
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
    levels: Cow::Borrowed(&[-20.174, -7.219, -5.879, -4.951, -3.803, -2.435, -1.001, 0.331, 1.784]),
};

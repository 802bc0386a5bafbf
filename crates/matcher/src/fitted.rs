//! Written by `ridgetree fit` from 1474 prints of 332 fingers.

#![allow(clippy::approx_constant, reason = "fitted numbers")]

use std::borrow::Cow;

use crate::model::Model;

pub const VERSION: u32 = 1161730350;

pub static RIDGES: Model = Model {
    weights: [
        0.0000, // strain
        0.0000, // distortion
        0.0000, // pairs' confidence
        0.0000, // log of pairs
        0.0000, // flow apart
        0.0000, // area of overlap
        -15.8487, // constant
        -1.9438, // fewness
        0.7760, // smallness
        0.4792, // support
        16.1478, // support for each minutia
        -1.8544, // log of pairs, by side
        -0.0925, // crowding, by side
        -7.6080, // overlap's quality
        2.6749, // paired share, by side
        13.8890, // flow close
        -9.1875, // flow close, by side
        -0.5916, // unpaired
        -23.7324, // period ratio
        3.9441, // period correlation
        -0.1320, // steady at pairs
        0.7029, // in phase at pairs
        35.0555, // steady bend
        6.7017, // even along lines
        -8.3472, // even over squares
        15.9807, // even over squares, by side
        6.6775, // even along diagonals
        1.7589, // even along long lines
        18.8586, // even bend
    ],
    levels: Cow::Borrowed(&[-27.971, -9.052, -6.173, -4.106, -2.402, -0.880, 0.574, 2.012, 3.337, 4.915]),
};

pub static MINUTIAE: Model = Model {
    weights: [
        1.6739, // strain
        -15.4698, // distortion
        1.3881, // pairs' confidence
        -4.8614, // log of pairs
        3.4907, // flow apart
        -0.6598, // area of overlap
        -3.9055, // constant
        1.5049, // fewness
        -7.7801, // smallness
        0.8189, // support
        32.6181, // support for each minutia
        -4.6077, // log of pairs, by side
        -0.2848, // crowding, by side
        -2.1544, // overlap's quality
        0.3959, // paired share, by side
        1.3069, // flow close
        2.1190, // flow close, by side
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
    levels: Cow::Borrowed(&[-16.096, -5.422, -3.774, -2.870, -2.222, -0.785, 0.852, 2.739, 4.711, 6.618]),
};

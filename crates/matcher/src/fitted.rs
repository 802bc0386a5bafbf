//! Written by `ridgetree fit` from 1,474 prints.

#![allow(clippy::approx_constant, reason = "fitted numbers")]

use std::borrow::Cow;

use crate::model::Model;

pub const VERSION: u32 = 2951834207;

pub static RIDGES: Model = Model {
    weights: Cow::Borrowed(&[
        -1.9800, // constant
        -0.0002, // pairs
        0.0572, // support
        1.0464, // root of support
        0.1782, // strain
        -1.6928, // log of minutiae counts
        3.2992, // support for each minutia
        0.3344, // pairs' confidence
        -0.6124, // mean confidence
        1.8583, // side of overlap
        -0.0958, // area of overlap
        -2.3408, // distortion
        -2.3778, // overlap's quality
        -0.3252, // unpaired
        0.4103, // paired
        9.3018, // paired share
        1.0215, // flow close
        -5.9319, // flow close, by side
        -10.0624, // flow apart
        4.0194, // flow apart, by side
        -6.7417, // period ratio
        -0.9353, // period close
        0.5208, // period close, by side
        3.6533, // period correlation
        -1.9249, // period correlation, by side
        -1.9664, // in phase
        1.6969, // in phase, by side
        4.8904, // steady
        6.7496, // steady, by side
        11.0205, // very steady
        7.4910, // very steady, by side
        -10.6848, // widely steady
        -1.6545, // widely steady, by side
        10.0782, // very widely steady, by side
    ]),
    levels: Cow::Borrowed(&[-21.708, -9.520, -7.390, -5.839, -4.537, -3.266, -2.130, -1.064, 0.309]),
};

pub static MINUTIAE: Model = Model {
    weights: Cow::Borrowed(&[
        0.0249, // constant
        0.0176, // pairs
        0.1898, // support
        0.2238, // root of support
        -0.0827, // strain
        -1.7613, // log of minutiae counts
        5.5862, // support for each minutia
        0.2981, // pairs' confidence
        -4.2659, // mean confidence
        3.4481, // side of overlap
        -1.2399, // area of overlap
        -8.0506, // distortion
        -5.1257, // overlap's quality
        -0.2046, // unpaired
        0.1340, // paired
        12.0090, // paired share
        2.8372, // flow close
        -0.6470, // flow close, by side
        -5.6777, // flow apart
        6.3560, // flow apart, by side
    ]),
    levels: Cow::Borrowed(&[-20.051, -7.987, -6.215, -4.851, -3.676, -2.588, -1.607, -0.548, 0.689]),
};

//! Drives the real binary, on made-up fingers unless a test says otherwise.

mod bad_input;
mod enrolling;
mod files;
mod real_prints;
mod sandbox;
mod searching;
mod usage;

//! Drives the real binary, on made-up fingers unless a test says otherwise.

mod bad_input;
#[cfg(unix)]
mod crashes;
#[cfg(unix)]
mod disk;
mod enrolling;
mod files;
mod measuring;
mod real_prints;
mod registry;
mod sandbox;
mod searching;
#[cfg(unix)]
mod sharing;
mod usage;
mod voting;

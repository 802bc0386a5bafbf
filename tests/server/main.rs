//! Drives the real binary's server over loopback, on made-up fingers.
#![cfg(unix)]

mod access;
mod answers;
mod duplicates;
mod lifetime;
mod limits;
#[allow(dead_code, reason = "the command line's tests use the rest")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod served;

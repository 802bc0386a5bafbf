//! The `ridgetree` command.

fn main() {}

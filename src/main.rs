//! The `ridgetree` command: a thin door to the library, with one file for each command.

mod batch;
mod commands;
mod console;
mod drawing;
mod experiments;
mod inputs;
#[cfg(unix)]
mod local;
mod manifest;
mod queries;
mod reading;
mod status;
mod table;
mod values;
mod voting;

use std::{env, io, process::ExitCode};

use clap::Parser;

use crate::{commands::Command, console::Console, status::Status};

/// Fingerprint identification: enroll prints in a gallery, and find whose a new one is
#[derive(Parser)]
#[command(name = "ridgetree", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    console: Console,
}

const AFTER_HELP: &str = "\
Start with `ridgetree demo`.
A score of 40 is reached by 1 in 10,000 different fingers, and 60 by 1 in a million.
The exit code is 0 for success or a match, 1 for no match and 2 for an error.";

fn main() -> ExitCode {
    // Before any message can quote the argument.
    if let Err(refusal) = env::args_os().try_for_each(|argument| ridgetree_cluster::refuse_password(&argument)) {
        console::note(refusal);
        return Status::Error.into();
    }
    let Cli { command, console } = Cli::parse();
    let ended = console.limit_threads().and_then(|()| command.run(console));
    let status = ended.unwrap_or_else(|error| {
        // The reader of a closed pipe, such as `head`, has what it wanted.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            console::note(format_args!("{error:#}"));
        }
        Status::Error
    });
    status.into()
}

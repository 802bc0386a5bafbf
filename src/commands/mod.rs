//! The commands. Each has its arguments and a `run` that gives its exit status.

mod compare;
mod demo;
mod enroll;
mod extract;
mod identify;
mod info;
mod list;
mod remove;
mod verify;

use anyhow::Result;

use crate::{console::Console, status::Status};

#[derive(clap::Subcommand)]
pub enum Command {
    Demo(demo::Demo),
    Enroll(enroll::Enroll),
    Identify(identify::Identify),
    Verify(verify::Verify),
    Compare(compare::Compare),
    Extract(extract::Extract),
    List(list::List),
    Info(info::Info),
    Remove(remove::Remove),
}

impl Command {
    pub fn run(self, console: Console) -> Result<Status> {
        match self {
            Self::Demo(command) => command.run(console),
            Self::Enroll(command) => command.run(console),
            Self::Identify(command) => command.run(console),
            Self::Verify(command) => command.run(console),
            Self::Compare(command) => command.run(console),
            Self::Extract(command) => command.run(console),
            Self::List(command) => command.run(console),
            Self::Info(command) => command.run(console),
            Self::Remove(command) => command.run(console),
        }
    }
}

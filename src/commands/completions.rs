use anyhow::Result;
use clap::CommandFactory;

use crate::{Cli, console::print_text, status::Status};

/// Print a shell's completion script
#[derive(clap::Args)]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "ridgetree", &mut script);
        print_text(str::from_utf8(&script)?)?;
        Ok(Status::Success)
    }
}

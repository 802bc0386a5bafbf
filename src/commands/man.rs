use std::{fs, io, path::PathBuf};

use anyhow::{Context, Result};
use clap::CommandFactory;

use crate::{Cli, status::Status};

/// Print the man page
#[derive(clap::Args)]
pub struct Man {
    /// Write it to this folder instead, with a page for each command
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Man {
    pub fn run(self) -> Result<Status> {
        match self.out {
            Some(out) => fs::create_dir_all(&out)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &out))
                .with_context(|| out.display().to_string())?,
            None => clap_mangen::Man::new(Cli::command().disable_help_subcommand(true)).render(&mut io::stdout())?,
        }
        Ok(Status::Success)
    }
}

use std::{ffi::OsString, path::PathBuf, process::Command, time::Duration};

use anyhow::{Context, Result};
use clap::value_parser;
use serde_json::json;

use crate::{
    console::{Console, counted, print_json, print_text},
    local::{Layout, LocalCluster},
    status::Status,
    table::printable,
};

/// Run a whole cluster on this machine, to try it
///
/// It starts PostgreSQL, NATS, searchers and HTTP servers on loopback, and starts again any that ends. It needs the
/// programs of the packages postgresql and nats-server. Ctrl-C stops it all.
#[derive(clap::Args)]
pub struct Cluster {
    /// A folder of its own for the data, logs and secrets
    folder: PathBuf,

    /// How many shards
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u16).range(0..=16))]
    shards: u16,

    /// How many searchers for each shard
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u16).range(1..=3))]
    replicas: u16,

    /// How many HTTP servers
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(0..=4))]
    fronts: u16,

    /// How long a process that ended stays down
    #[arg(long, value_name = "SECONDS", default_value_t = 2)]
    restart_after: u16,

    /// A command to run with the cluster's variables; the cluster stops when it ends
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Cluster {
    pub fn run(self, console: Console) -> Result<Status> {
        let Self { folder, shards, replicas, fronts, restart_after, command } = self;
        let restart_after = Duration::from_secs(restart_after.into());
        let mut cluster = LocalCluster::start(&folder, Layout { shards, replicas, fronts, restart_after })?;
        if let Some((program, arguments)) = command.split_first() {
            let ended = cluster.run(Command::new(program).args(arguments));
            let ended = ended.with_context(|| program.to_string_lossy().into_owned())?;
            return Ok(if ended.success() { Status::Success } else { Status::Error });
        }
        if console.json {
            print_json(&[json!({"variables": cluster.variables(), "fronts": cluster.fronts()})])?;
        } else {
            let file = |name| printable(&shell_words::quote(&folder.join(name).to_string_lossy())).into_owned();
            let (shards, replicas) = (counted(shards.into(), "shard"), counted(replicas.into(), "searcher"));
            let page = |url| format!("The page is at {url}, with the token in {}\n", file("token"));
            print_text(&format!(
                "Running {shards} of {replicas}. Ctrl-C stops the cluster.\n{}\nIn another terminal:\n\n  . {}\n  \
                 ridgetree synth --fingers 100 --impressions 2 --out prints\n  \
                 ridgetree enroll \"$GALLERY\" prints --subject-from fvc\n  \
                 ridgetree identify \"$GALLERY\" prints\n  ridgetree shards \"$GALLERY\"\n",
                cluster.fronts().iter().map(page).collect::<String>(),
                file("env"),
            ))?;
        }
        cluster.watch().map(|()| Status::Success)
    }
}

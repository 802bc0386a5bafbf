use std::{
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Result, ensure};
use indicatif::HumanCount;
use ridgetree_cluster::{Presence, Roll, Shard, call_roll};
use serde_json::json;

use crate::{
    console::{Console, counted, note, print_json, print_text},
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
};

const WAIT_PAUSE: Duration = Duration::from_millis(250);

/// Show a gallery's searchers, or change its number of shards
///
/// To change it, start searchers for the new number, run this with --set, and then stop the old ones. Searches go on
/// meanwhile. The exit code is 1 if a shard has no searcher that is ready.
#[derive(clap::Args)]
pub struct Shards {
    /// The gallery's postgres:// URL
    gallery: PathBuf,

    /// Search this many shards from now on; with 0, each machine keeps a whole index. It makes the gallery if it is new
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(..=i64::from(Shard::MAX_COUNT)))]
    set: Option<u16>,

    /// Wait until each of those shards has a searcher that is ready, where it would fail
    #[arg(long, requires = "set")]
    wait: bool,
}

impl Shards {
    pub fn run(self, console: Console) -> Result<Status> {
        ensure!(ridgetree_cluster::is_url(&self.gallery), "only a gallery at a postgres:// URL has shards");
        let Some(count) = self.set else { return show(&call_roll(&self.gallery)?, console) };
        let mut told = None;
        while let Err(error) = set(&self.gallery, count) {
            if !self.wait || error.kind() != ridgetree::ErrorKind::Unavailable {
                return Err(error.into());
            } else if told.replace(error.to_string()) != told {
                note(format_args!("waiting: {error}"));
            }
            thread::sleep(WAIT_PAUSE);
        }
        console.done(json!({"shards": count}), format_args!("searches now use {}", counted(count.into(), "shard")))
    }
}

fn set(gallery: &Path, count: u16) -> ridgetree::Result<()> {
    ridgetree_cluster::open_or_create(gallery)?.set_shards((count > 0).then_some(count))
}

fn show(roll: &Roll, console: Console) -> Result<Status> {
    let count = roll.shards.unwrap_or(0);
    let serves = |shard: Shard, it: &Presence| it.ready && (it.shard, it.shards) == (shard.number(), count);
    let unserved: Vec<_> =
        Shard::all(count).filter(|&shard| !roll.searchers.iter().any(|it| serves(shard, it))).collect();
    if console.json {
        print_json(&[roll])?;
    } else {
        let row = |it: &Presence| {
            let state = match (it.ready, it.shards == count) {
                (false, _) => "loading",
                (true, true) => "in use",
                (true, false) => "ready",
            };
            let [prints, behind] = [it.prints, roll.last_change.saturating_sub(it.last_change)].map(HumanCount);
            vec![format!("{}/{}", it.shard, it.shards), state.to_owned(), prints.to_string(), behind.to_string()]
        };
        let mut table = Table::new(&[Text("SHARD"), Text("SEARCHER"), Number("PRINTS"), Number("CHANGES BEHIND")]);
        let rows = table.render(roll.searchers.iter().map(row).collect());
        print_text(&format!("searches use {}\n{rows}", counted(count.into(), "shard")))?;
    }
    unserved.iter().for_each(|shard| note(format_args!("shard {shard} has no searcher that is ready")));
    Ok(if unserved.is_empty() { Status::Success } else { Status::No })
}

use std::path::PathBuf;

use anyhow::Result;
use ridgetree_cluster::{Shard, run_searcher};

use crate::{
    console::{Console, note},
    status::Status,
};

/// Answer the searches of one shard of a gallery in PostgreSQL
///
/// It takes them from the NATS server that RIDGETREE_NATS_URL names. Run two or more for each shard, on different
/// machines. It can be stopped at any moment.
#[derive(clap::Args)]
pub struct Searcher {
    /// The gallery's postgres:// URL
    gallery: PathBuf,

    /// Its shard, and how many there are: 2/4 is the second of four
    #[arg(long, value_name = "N/COUNT")]
    shard: Shard,

    /// A folder of its own for the shard's templates and index, which are loaded again if it is lost
    #[arg(long, value_name = "DIR")]
    folder: PathBuf,
}

impl Searcher {
    pub fn run(self, console: Console) -> Result<Status> {
        match run_searcher(&self.gallery, self.shard, &self.folder, console.threads(), |message| note(message))? {}
    }
}

//! A gallery whose store is on a server, and whose searches may be spread over many machines.
//!
//! The store says into how many shards the subjects are dealt. A [`Replica`] keeps one shard as an ordinary gallery in a
//! folder, with numbers in place of names, and follows the store's changes. Any [`Gallery`] on that store is then a
//! front: it sends each search to every shard, gathers their short lists, and decides.
//!
//! - `message`: what crosses the network.
//! - `front`: scatters and gathers.
//! - `replica`: answers.
//! - `following`: keeps a replica up to date.
//!
//! How the bytes travel is up to a [`Messenger`]. The crate `ridgetree-cluster` has one, and is what programs use.

mod following;
mod front;
mod message;
mod replica;

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

pub(crate) use front::Front;
pub use replica::Replica;
use ridgetree_store::{Shard, SharedStore, Snapshot};

use crate::{
    Error, Gallery, Result,
    error::{At, damaged_store},
    exhaustive::PreparedCache,
    gallery::create_private_folder,
    history::Commit,
    indexes::Indexes,
};

/// The number of shards. Without it, each machine searches an index of its own.
const SHARDS_SETTING: &str = "shards";

/// Carries requests to the shards' replicas.
pub trait Messenger: Send + Sync {
    /// Has one replica of each of `count` shards on this [`channel`] [answer](Replica::answer) the request. Gives the
    /// answers in order of shard, or an error if any is missing.
    fn ask(&self, channel: &str, count: u16, request: &[u8]) -> Result<Vec<Vec<u8>>>;
}

/// A word that a gallery's fronts and replicas share, as long as they would give the same scores.
pub fn channel(snapshot: &dyn Snapshot) -> Result<String> {
    Ok(format!("{:016x}-{}-{}", identity(snapshot)?, message::VERSION, crate::CALIBRATION_VERSION))
}

/// The number that stands for a gallery, wherever its store is moved.
pub fn identity(snapshot: &dyn Snapshot) -> Result<u64> {
    snapshot.mark(0)?.ok_or_else(|| damaged_store("its first commit is missing"))
}

/// Into how many shards a store is dealt, if it is.
pub fn count(snapshot: &dyn Snapshot) -> Result<Option<u16>> {
    let setting = snapshot.setting(SHARDS_SETTING)?;
    let parse = |text: String| text.parse().ok().filter(|&count| Shard::new(1, count).is_some());
    setting.map(|setting| parse(setting).ok_or_else(|| damaged_store("its number of shards is wrong"))).transpose()
}

/// What a gallery on a server has beyond an embedded one.
pub(crate) struct Server {
    pub store: Arc<dyn SharedStore>,
    messenger: Box<dyn Messenger>,
    /// The latest commit whose prints may be in the gallery's [`PreparedCache`].
    prepared_at: Mutex<Commit>,
}

#[doc(hidden)]
impl Gallery {
    /// A gallery whose store is on a server. `folder` is for the indexes that this machine keeps, which can be lost.
    pub fn on_server(store: Arc<dyn SharedStore>, messenger: Box<dyn Messenger>, folder: &Path) -> Result<Self> {
        let path = std::path::absolute(folder).at(folder)?;
        create_private_folder(&path)?;
        let indexes = Indexes::on_server(path.clone(), store.clone());
        let server = Server { store: store.clone(), messenger, prepared_at: Mutex::default() };
        Ok(Self { path, store, indexes, prepared: PreparedCache::default(), server: Some(server) })
    }

    /// Deals the gallery into this many shards from now on, or with `None` into none. Nothing changes unless each of
    /// those shards has a replica that is up to date.
    pub fn set_shards(&self, count: Option<u16>) -> Result<()> {
        let server = self.server.as_ref().ok_or(Error::Parameter("only a gallery in PostgreSQL has shards".into()))?;
        if let Some(count) = count {
            Shard::new(1, count).ok_or(Error::Option { name: "the number of shards", range: "from 1 to 4096" })?;
            front::try_out(server, count)?;
        }
        let mut transaction = self.store.write()?;
        transaction.set(SHARDS_SETTING, count.map(|count| count.to_string()).as_deref())?;
        transaction.commit()?;
        self.indexes.tend()
    }

    /// A server that is restored to an earlier state gives the ids of the prints that it lost to other prints.
    pub(crate) fn forget_prepared_if_restored(&self, snapshot: &dyn Snapshot) -> Result<()> {
        let Some(server) = &self.server else { return Ok(()) };
        let mut prepared_at = server.prepared_at.lock().unwrap_or_else(PoisonError::into_inner);
        if !prepared_at.is_in(snapshot)? {
            self.prepared.clear();
        }
        *prepared_at = Commit::latest(snapshot)?;
        Ok(())
    }
}

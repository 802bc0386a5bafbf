//! One shard's prints in a folder, and the searches of them.

use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    path::Path,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use ridgetree_store::{Error as StoreError, Name, PrintRecord, Shard, SharedStore, Snapshot, SourceHash, State};
use serde::{Deserialize, Serialize};

use super::{
    channel, identity,
    message::{Position, Probe, Reply, Request, Task, decode, encode},
};
use crate::{
    Error, Gallery, Result, SearchOptions,
    error::{At, damaged_store},
    gallery::{create_private_folder, is_vacant},
    identify::{MIN_SHORTLIST, rank},
    query::Query,
    searchable::Likeness,
};

/// Marks a folder as a replica's, whose content may be deleted. Its owner keeps it locked.
const LOCK_FILE: &str = "searcher.lock";
const COPY_FOLDER: &str = "shard";

/// The copy's [`Label`], which is committed with the prints that it tells of.
pub(super) const LABEL_SETTING: &str = "replica";

#[derive(Serialize, Deserialize)]
pub(super) struct Label {
    pub gallery: u64,
    pub shard: [u16; 2],
    pub position: Position,
}

/// One shard of a gallery, kept in a folder that can be lost.
///
/// In the copy, a subject's name is their id in the store, and a print's source is its id there. The copy numbers its
/// own changes, so a print that a merge brings from another shard is simply its newest.
pub struct Replica {
    pub(super) source: Arc<dyn SharedStore>,
    pub(super) copy: Gallery,
    pub(super) gallery: u64,
    pub(super) shard: Shard,
    channel: String,
    pub(super) position: Mutex<Position>,
    /// Held while the store is read, so that a replica needs one connection.
    pub(super) following: Mutex<()>,
    /// Set once the copy is found damaged, or to have changes that the store lacks.
    pub(super) spoiled: AtomicBool,
    lock: File,
}

impl Replica {
    /// Takes a folder that is missing, empty or a replica's. What it holds of another gallery or shard is deleted.
    pub fn open(source: Arc<dyn SharedStore>, shard: Shard, folder: &Path) -> Result<Self> {
        let snapshot = source.read()?;
        let (gallery, channel) = (identity(&*snapshot)?, channel(&*snapshot)?);
        drop(snapshot);
        let (lock, path) = (claim(folder)?, folder.join(COPY_FOLDER));
        let kept = || -> Result<Option<_>> {
            let copy = Gallery::open(&path)?;
            let setting = copy.store.read()?.setting(LABEL_SETTING)?;
            let label = setting.and_then(|text| decode::<Label>(text.as_bytes()).ok());
            let ours = label.filter(|label| (label.gallery, label.shard) == (gallery, [shard.number(), shard.count()]));
            Ok(ours.map(|label| (copy, label.position)))
        };
        let (copy, position) = match kept() {
            Ok(Some(kept)) => kept,
            Err(error @ (Error::Io { .. } | Error::Store(StoreError::Backend(_) | StoreError::ReadOnly))) => {
                return Err(error);
            }
            _ => (delete(&path).and_then(|()| Gallery::open_or_create(&path))?, Position::default()),
        };
        let (position, following, spoiled) = (Mutex::new(position), Mutex::default(), AtomicBool::new(false));
        Ok(Self { source, copy, gallery, shard, channel, position, following, spoiled, lock })
    }

    /// The [`channel`] of its gallery.
    pub fn channel(&self) -> &str {
        &self.channel
    }

    /// The change up to which it has every one, and how many prints it holds.
    pub fn standing(&self) -> (u64, u64) {
        let Position { through, prints, .. } = self.position();
        (through, prints)
    }

    /// Whether it answers no more, and must be [discarded](Self::discard) and opened again.
    pub fn is_spoiled(&self) -> bool {
        self.spoiled.load(Ordering::Relaxed)
    }

    /// Deletes the copy.
    pub fn discard(self) -> Result<()> {
        let (path, _lock) = (self.copy.path.clone(), self.lock);
        drop(self.copy);
        delete(&path)
    }

    /// Answers a front's request, after catching up with every change that the front has seen.
    pub fn answer(&self, request: &[u8]) -> Result<Vec<u8>> {
        let Request { channel, shards, whole, task } = decode(request)?;
        if channel != self.channel || shards != self.shard.count() {
            return Err(Error::Unavailable("the request is for another gallery or number of shards".into()));
        }
        let position = self.reach(whole.last_change)?;
        let found = self.heeding_damage(match task {
            Task::Nothing => Ok(Vec::new()),
            Task::Rank { probes, top, fpir, effort, exhaustive } => {
                self.rank(&probes, &SearchOptions { top, fpir, effort, ..SearchOptions::default() }, exhaustive, whole)
            }
            Task::Prints { probe, likeness } => self.prints_like(&probe, likeness, whole),
        })?;
        Ok(encode(&Reply { channel, shard: [self.shard.number(), shards], position, found }).into_bytes())
    }

    pub(super) fn position(&self) -> Position {
        *self.position.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Passes on the result of work on the copy.
    pub(super) fn heeding_damage<T>(&self, result: Result<T>) -> Result<T> {
        result.inspect_err(|error| {
            self.spoiled.fetch_or(matches!(error, Error::Store(StoreError::Damaged(_))), Ordering::Relaxed);
        })
    }

    fn rank(
        &self,
        probes: &[Probe],
        options: &SearchOptions,
        exhaustive: bool,
        whole: State,
    ) -> Result<Vec<(u64, f32)>> {
        options.check()?;
        let prints = probes.iter().map(Probe::print).collect::<Result<Vec<_>>>()?;
        let query = Query::new(&prints)?;
        let in_source = |snapshot: &dyn Snapshot, ranking: Vec<(u64, f32)>| {
            let id = |name: Name| name.as_str().parse().map_err(|_| damaged_store("a subject has no number"));
            ranking.into_iter().map(|(subject, score)| Ok((id(snapshot.name(subject)?)?, score))).collect()
        };
        if exhaustive {
            let snapshot = self.copy.store.scan()?;
            return in_source(&*snapshot, self.copy.rank_all(&*snapshot, &query, options.top.max(MIN_SHORTLIST))?);
        }
        self.copy
            .indexes
            .default()
            .search(|snapshot, segments, _| in_source(snapshot, rank(snapshot, segments, &query, options, whole)?))
    }

    fn prints_like(&self, probe: &Probe, likeness: Likeness, whole: State) -> Result<Vec<(u64, f32)>> {
        SearchOptions { effort: likeness.effort, ..SearchOptions::default() }.check()?;
        let print = probe.print()?;
        self.copy.indexes.default().search(|snapshot, segments, _| {
            let except = likeness.except.map(|id| snapshot.subject_id(&copied_name(id))).transpose()?.flatten();
            let mut found = Vec::new();
            for (id, score) in (Likeness { except, ..likeness }).search(snapshot, segments, &print, whole.prints)? {
                found.extend(snapshot.print(id)?.map(|print| (source_id(&print), score)));
            }
            Ok(found)
        })
    }
}

pub(super) fn copied_name(subject: u64) -> Name {
    Name::new(&subject.to_string()).expect("a number is a name")
}

pub(super) fn copied_source(print: u64) -> SourceHash {
    u128::from(print).to_le_bytes()
}

pub(super) fn source_id(copied: &PrintRecord) -> u64 {
    u128::from_le_bytes(copied.source) as u64
}

fn claim(folder: &Path) -> Result<File> {
    create_private_folder(folder)?;
    let path = folder.join(LOCK_FILE);
    let refused = |cause| Error::Parameter(format!("{folder:?} {cause}: a searcher needs a folder of its own"));
    if !path.try_exists().at(folder)? && !is_vacant(folder)? {
        return Err(refused("is not empty"));
    }
    let file = File::options().create(true).write(true).truncate(false).open(&path).at(&path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(refused("is in use")),
        Err(TryLockError::Error(error)) => Err(error).at(&path),
    }
}

fn delete(folder: &Path) -> Result<()> {
    fs::remove_dir_all(folder).or_else(|it| if it.kind() == ErrorKind::NotFound { Ok(()) } else { Err(it) }).at(folder)
}

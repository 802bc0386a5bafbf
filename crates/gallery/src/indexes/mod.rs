//! Keeps a gallery's indexes in step with its store.
//!
//! An index is a folder of immutable segments, each named after the range of changes that it covers. There is no
//! manifest: the index is whatever sound segments the folder holds, and any gap between them is filed again from the
//! store. So a crash, a lost file and a second process all need the same cure, and none of it can lose a print.
//!
//! - `files`: the segments on disk.
//! - `survey`: which of them count, and the gaps that they leave.
//! - `filing`: from a range of changes to segments.
//! - `view`: what a search reads, with the newest prints filed in memory.
//! - `merging`: keeps the segments few, and drops removed prints.
//! - `follower`: files a bulk enrolment while it goes on.

mod files;
mod filing;
mod follower;
mod merging;
mod survey;
mod view;

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use files::Folder;
pub(crate) use filing::RUN_CHANGES;
pub(crate) use follower::Follower;
use merging::Pace;
use ridgetree_index::{Entries, Scheme, Segment, SegmentBuilder, tree::Tree};
use ridgetree_store::{Snapshot, Store, now};
use ridgetree_template::Template;
use view::View;

use crate::{IndexInfo, Result, VotingIndex, VotingMethod, shards};

/// The start of the settings that name a gallery's further indexes. Each one's value holds its parameters.
pub(crate) const SETTING_PREFIX: &str = "index.";

/// The last change whose removals a purge has dropped. Other machines' indexes follow when they see it.
const PURGED_SETTING: &str = "purged";

/// Waiting a day lets one rewrite of the index serve all of that day's removals.
const PURGE_AFTER_SECONDS: u64 = 24 * 60 * 60;

/// The scheme of a further index, from its name and stored parameters.
pub(crate) fn scheme(name: &str, parameters: &str) -> Result<Box<dyn Scheme>> {
    Ok(VotingIndex::parse(name, parameters)?.scheme()?)
}

/// The last change whose removals are to be in no index.
pub(crate) fn purged(snapshot: &dyn Snapshot) -> Result<u64> {
    Ok(snapshot.setting(PURGED_SETTING)?.and_then(|change| change.parse().ok()).unwrap_or(0))
}

/// Whether an index holds parts of the templates as they are, so that a removal is not whole without a purge.
pub(crate) fn copies_templates(snapshot: &dyn Snapshot) -> Result<bool> {
    Ok(VotingIndex::stored(snapshot, VotingMethod::Sift)?.is_some())
}

/// A segment of the default scheme, in memory, of templates whose ids ascend.
pub(crate) fn segment_of<'a>(templates: impl Iterator<Item = (u64, &'a Template)>) -> Segment {
    let (mut builder, mut entries) = (SegmentBuilder::new(&Tree), Entries::default());
    for (id, template) in templates {
        entries.clear();
        Tree.file(template, &mut entries);
        builder.add(id, &entries);
    }
    builder.build()
}

/// All the indexes of a gallery.
pub(crate) struct Indexes {
    root: PathBuf,
    store: Arc<dyn Store>,
    default: Arc<Index>,
    further: Mutex<Vec<Arc<Index>>>,
    /// Whether other machines keep indexes of this store too.
    on_server: bool,
    /// The latest purge made elsewhere that these indexes have followed.
    followed_purge: AtomicU64,
}

/// One scheme's segments.
pub(crate) struct Index {
    name: String,
    scheme: Box<dyn Scheme>,
    folder: Folder,
    store: Arc<dyn Store>,
    view: Mutex<Arc<View>>,
}

impl Indexes {
    /// The name of the index that every gallery has.
    pub const DEFAULT: &str = "tree";

    pub fn new(root: PathBuf, store: Arc<dyn Store>) -> Self {
        let default = Index::new(&root, Self::DEFAULT, Box::new(Tree), &store);
        Self { root, store, default, further: Mutex::default(), on_server: false, followed_purge: AtomicU64::new(0) }
    }

    pub fn on_server(root: PathBuf, store: Arc<dyn Store>) -> Self {
        Self { on_server: true, ..Self::new(root, store) }
    }

    pub fn default(&self) -> &Index {
        &self.default
    }

    /// The default index, unless searchers keep it, and those that the store's settings name now.
    pub fn all(&self) -> Result<Vec<Arc<Index>>> {
        let (mut all, snapshot) = (vec![self.default.clone()], self.store.read()?);
        if self.on_server && shards::count(&*snapshot)?.is_some() {
            // No purge would reach what this machine filed before the gallery was sharded.
            all.remove(0).abandon()?;
        }
        for (key, parameters) in snapshot.settings(SETTING_PREFIX)? {
            let name = &key[SETTING_PREFIX.len()..];
            all.push(self.named(name, scheme(name, &parameters)?));
        }
        Ok(all)
    }

    /// A further index. Segments that another scheme left under its name are replaced.
    pub fn named(&self, name: &str, scheme: Box<dyn Scheme>) -> Arc<Index> {
        let mut further = self.further.lock().unwrap_or_else(PoisonError::into_inner);
        further.retain(|index| index.name != name || index.scheme.id() == scheme.id());
        let known = further.iter().find(|index| index.name == name).cloned();
        known.unwrap_or_else(|| further.push_mut(Index::new(&self.root, name, scheme, &self.store)).clone())
    }

    /// A writer's duty after its commits.
    pub fn tend(&self) -> Result<()> {
        self.all()?.iter().try_for_each(|index| index.tend())?;
        let snapshot = self.store.read()?;
        let purged = purged(&*snapshot)?;
        let oldest = snapshot.removal_after(purged)?;
        let delay = if oldest.is_some() && copies_templates(&*snapshot)? { 0 } else { PURGE_AFTER_SECONDS };
        drop(snapshot);
        match oldest {
            Some(removal) if now().abs_diff(removal.removed_at) >= delay => self.purge(),
            _ if self.on_server => self.follow_purge(purged),
            _ => Ok(()),
        }
    }

    /// Drops removed prints here too, once for each purge that was made elsewhere.
    pub fn follow_purge(&self, purged: u64) -> Result<()> {
        if purged != self.followed_purge.load(Ordering::Relaxed) {
            self.all()?.iter().try_for_each(|index| index.purge())?;
            self.store.compact()?;
            self.followed_purge.store(purged, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Rewrites the segments that hold removed prints.
    pub fn purge(&self) -> Result<()> {
        let through = self.store.read()?.state().last_change;
        self.all()?.iter().try_for_each(|index| index.purge())?;
        let mut transaction = self.store.write()?;
        transaction.set(PURGED_SETTING, Some(&through.to_string()))?;
        transaction.commit()?;
        Ok(self.store.compact()?)
    }
}

impl Index {
    fn new(root: &Path, name: &str, scheme: Box<dyn Scheme>, store: &Arc<dyn Store>) -> Arc<Self> {
        let folder = Folder::new(root.join(name));
        Arc::new(Self { name: name.to_owned(), scheme, folder, store: store.clone(), view: Mutex::default() })
    }

    pub fn info(&self) -> Result<IndexInfo> {
        let parts = self.survey(&[])?.parts;
        let bytes = parts.iter().map(|part| part.segment.byte_len() as u64).sum();
        Ok(IndexInfo { name: self.name.clone(), scheme: self.scheme.id(), segments: parts.len(), bytes })
    }

    fn abandon(&self) -> Result<()> {
        self.forget_view();
        self.folder.list().map(|listed| listed.iter().for_each(|coverage| self.folder.discard(coverage)))
    }

    /// Files whatever is more than a search would make up in a moment, and merges what is due.
    fn tend(&self) -> Result<()> {
        self.repairing(|| {
            self.catch_up()?;
            self.merge_due(Pace::Settled)
        })
    }
}

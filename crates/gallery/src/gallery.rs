use std::{
    fmt,
    fs::{self, DirBuilder, File},
    path::{Path, PathBuf},
    sync::Arc,
};

use ridgetree_store::{DRAFT_INFIX, SqliteStore, Store};
use serde::Serialize;

use crate::{
    Error, Extractor, Result, VotingIndex, VotingMethod, error::At, exhaustive::PreparedCache, images::keeps_images,
    indexes::Indexes, shards::Server,
};

const STORE_FILE: &str = "store.db";
const RECEIPT_FILE: &str = "store.db-last";
const INDEX_FOLDER: &str = "index";

/// Enrolled prints, in a folder or in PostgreSQL.
pub struct Gallery {
    pub(crate) path: PathBuf,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) indexes: Indexes,
    pub(crate) prepared: PreparedCache,
    pub(crate) server: Option<Server>,
}

/// What a gallery holds.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// How many subjects are enrolled.
    pub subjects: u64,
    /// How many prints they have.
    pub prints: u64,
    /// The number of the latest change.
    pub last_change: u64,
    /// The version of the store's layout.
    pub format: u32,
    /// The version of the scores' calibration.
    pub calibration: u32,
    /// The version of the extractor.
    pub extractor: u16,
    /// Whether images are stored beside their templates.
    pub keeps_images: bool,
    /// The size of the store's file.
    pub store_bytes: u64,
    /// The indexes on this machine, the default one first unless the gallery is sharded.
    pub indexes: Vec<IndexInfo>,
    /// The parameters of the voting methods that it has.
    pub voting: Vec<VotingIndex>,
}

/// One of a gallery's indexes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct IndexInfo {
    /// Its name.
    pub name: String,
    /// Its method's version and parameters.
    pub scheme: String,
    /// How many files it has.
    pub segments: usize,
    /// Their size.
    pub bytes: u64,
}

impl Gallery {
    /// Every print of a candidate is compared, so their number bounds the time of a search.
    pub const MAX_PRINTS_A_SUBJECT: usize = 1_000;

    /// Opens a gallery that exists. It loads nothing, whatever the gallery's size.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        // Looked for first, since another process may be making the gallery.
        let lost = path.join(INDEX_FOLDER).join(Indexes::DEFAULT).is_dir() || path.join(RECEIPT_FILE).exists();
        if !path.join(STORE_FILE).try_exists().at(path)? {
            return Err(if lost { Error::StoreMissing(path.to_owned()) } else { Error::NoGallery(path.to_owned()) });
        }
        let path = std::path::absolute(path).at(path)?;
        let store: Arc<dyn Store> = Arc::new(SqliteStore::open(&path.join(STORE_FILE))?);
        let indexes = Indexes::new(path.join(INDEX_FOLDER), store.clone());
        Ok(Self { path, store, indexes, prepared: PreparedCache::default(), server: None })
    }

    /// Opens a gallery, first making it if the folder is missing or empty. Only its owner can read its files.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match Self::open(path) {
            Err(Error::NoGallery(_)) => {}
            opened => return opened,
        }
        create_private_folder(path)?;
        if is_vacant(path)? {
            SqliteStore::create(&path.join(STORE_FILE))?;
            sync_folder(&path.join(".."))?;
        }
        // What occupies it may be a gallery that another process made a moment ago.
        Self::open(path).map_err(|error| match error {
            Error::NoGallery(path) => Error::Occupied(path),
            other => other,
        })
    }

    /// Its folder. That of a gallery on a server holds only indexes, and can be lost.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The extractor for images that are to be enrolled in this gallery. Probes have [`Gallery::probe_extractor`].
    pub fn extractor(&self) -> Result<Extractor> {
        let snapshot = self.store.read()?;
        let keypoints = VotingIndex::stored(&*snapshot, VotingMethod::Sift)?.and_then(|index| index.recipe());
        Ok(Extractor { keep_images: keeps_images(&*snapshot)?, keypoints })
    }

    /// Counts, versions and sizes.
    pub fn info(&self) -> Result<Info> {
        let snapshot = self.store.read()?;
        let state = snapshot.state();
        Ok(Info {
            subjects: state.subjects,
            prints: state.prints,
            last_change: state.last_change,
            format: self.server.as_ref().map_or(SqliteStore::FORMAT, |server| server.store.format()),
            calibration: ridgetree_matcher::CALIBRATION_VERSION,
            extractor: ridgetree_extract::VERSION,
            keeps_images: keeps_images(&*snapshot)?,
            store_bytes: snapshot.byte_len()?,
            indexes: self.indexes.all()?.iter().map(|index| index.info()).collect::<Result<_>>()?,
            voting: VotingIndex::all(&*snapshot)?,
        })
    }
}

impl fmt::Debug for Gallery {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Gallery").field(&self.path).finish()
    }
}

/// Whether a folder holds nothing that anyone would miss.
pub(crate) fn is_vacant(path: &Path) -> Result<bool> {
    // Hidden files and `lost+found` come with the system or the volume.
    let belongs = |name: &str| {
        name.starts_with('.') || name == "lost+found" || name.starts_with(&format!("{STORE_FILE}{DRAFT_INFIX}"))
    };
    Ok(fs::read_dir(path).at(path)?.flatten().all(|entry| belongs(&entry.file_name().to_string_lossy())))
}

pub(crate) fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).at(path)
}

/// Makes the names in a folder durable.
pub(crate) fn sync_folder(path: &Path) -> Result<()> {
    if cfg!(unix) { File::open(path).and_then(|folder| folder.sync_all()).at(path) } else { Ok(()) }
}

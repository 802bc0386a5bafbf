//! Segments on disk.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind},
    ops::Range,
    path::{Path, PathBuf},
    time::SystemTime,
};

use memmap2::Mmap;
use ridgetree_index::{Buffer, Segment};

use crate::{
    Result,
    error::At,
    gallery::{create_private_folder, sync_folder},
};

const EXTENSION: &str = ".seg";
const DRAFT_PREFIX: &str = "draft-";

/// What a segment holds: the prints that a range of changes added, less those removed by the change `as_of`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Coverage {
    pub changes: Range<u64>,
    pub as_of: u64,
}

impl Coverage {
    pub fn width(&self) -> u64 {
        self.changes.end - self.changes.start
    }

    /// Ties a segment to its name, and through the store's `mark` of `as_of` to the store's history.
    pub fn label(&self, mark: u64) -> Vec<u8> {
        [self.changes.start, self.changes.end, self.as_of, mark].map(u64::to_le_bytes).concat()
    }

    fn file_name(&self) -> String {
        format!("{}-{}-{}{EXTENSION}", self.changes.start, self.changes.end - 1, self.as_of)
    }

    fn parse(file_name: &str) -> Option<Self> {
        // SQLite's integers have 63 bits.
        let number = |text: &str| u64::try_from(text.parse::<i64>().ok()?).ok();
        let numbers: Vec<u64> = file_name.strip_suffix(EXTENSION)?.split('-').map(number).collect::<Option<_>>()?;
        let &[first, last, as_of] = numbers.as_slice() else { return None };
        Some(Self { changes: first..last + 1, as_of })
            .filter(|coverage| [1, first, last, as_of].is_sorted() && coverage.file_name() == file_name)
    }
}

/// Work that only one process at a time should do. Two at once would be slow, not wrong.
#[derive(Clone, Copy)]
pub enum Duty {
    Filing,
    Merging,
}

/// The folder of one index. It is made when the first segment is written.
pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Changes whenever a segment comes or goes.
    pub fn stamp(&self) -> Option<SystemTime> {
        fs::metadata(&self.0).and_then(|folder| folder.modified()).ok()
    }

    pub fn list(&self) -> Result<Vec<Coverage>> {
        Ok(self.file_names()?.iter().filter_map(|name| Coverage::parse(name)).collect())
    }

    /// Maps a segment, or gives `None` if the file is not one.
    pub fn open(&self, coverage: &Coverage) -> io::Result<Option<Segment>> {
        Ok(Segment::open(Mapped::new(&File::open(self.0.join(coverage.file_name()))?)?).ok())
    }

    /// A file that stays, as in a read-only gallery, does no harm: the next survey passes it over again.
    pub fn discard(&self, coverage: &Coverage) {
        let _ = fs::remove_file(self.0.join(coverage.file_name()));
    }

    /// Writes a segment and then gives it its name. One that is not `durable` may be found damaged after a power cut.
    pub fn publish(&self, coverage: &Coverage, durable: bool, write: impl FnOnce(&File) -> Result<()>) -> Result<()> {
        create_private_folder(&self.0)?;
        let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(&self.0).at(&self.0)?;
        draft.as_file().lock().at(&self.0)?;
        write(draft.as_file())?;
        if durable {
            draft.as_file().sync_all().at(&self.0)?;
        }
        draft.persist(self.0.join(coverage.file_name())).map_err(io::Error::from).at(&self.0)?;
        if durable { sync_folder(&self.0) } else { Ok(()) }
    }

    /// Deletes the drafts of processes that died. A live writer locks its draft before it writes to it.
    pub fn sweep(&self) -> Result<()> {
        for path in
            self.file_names()?.iter().filter(|name| name.starts_with(DRAFT_PREFIX)).map(|name| self.0.join(name))
        {
            let abandoned = |draft: File| draft.metadata().is_ok_and(|it| it.len() > 0) && draft.try_lock().is_ok();
            if File::open(&path).is_ok_and(abandoned) {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    /// Waits for a duty, which is held until the file is dropped.
    pub fn take(&self, duty: Duty) -> Result<File> {
        let file = self.lock_file(duty)?;
        file.lock().at(&self.0).map(|()| file)
    }

    /// Takes a duty unless another has it.
    pub fn try_take(&self, duty: Duty) -> Result<Option<File>> {
        let file = self.lock_file(duty)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).at(&self.0),
        }
    }

    fn lock_file(&self, duty: Duty) -> Result<File> {
        create_private_folder(&self.0)?;
        let path = self.0.join(match duty {
            Duty::Filing => "filing.lock",
            Duty::Merging => "merging.lock",
        });
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create(true).write(true).truncate(false).open(&path).at(&path)
    }

    fn file_names(&self) -> Result<Vec<String>> {
        match fs::read_dir(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            entries => {
                let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
                entries.and_then(|entries| entries.map(name).collect()).at(&self.0)
            }
        }
    }
}

struct Mapped(Mmap);

#[allow(unsafe_code, reason = "mapping a file")]
impl Mapped {
    fn new(file: &File) -> io::Result<Self> {
        // SAFETY: a segment is complete before it has its name and is never written again. Deleting it leaves the
        // mapping as it was.
        let map = unsafe { Mmap::map(file)? };
        // A search hops all over the file, so small pages would cost it a miss in the TLB for each bucket. A system
        // without huge pages refuses, and nothing is lost.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self(map))
    }
}

#[allow(unsafe_code, reason = "unmapping pages")]
impl Buffer for Mapped {
    fn bytes(&self) -> &[u8] {
        &self.0
    }

    #[cfg(unix)]
    fn release(&self, range: Range<usize>) {
        // SAFETY: the mapping is shared and read-only, so pages that are given back are read again unchanged.
        let _ = unsafe { self.0.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len()) };
    }
}

//! The durable truth of a gallery: its subjects and their prints.
//!
//! A [`Store`] is read through a [`Snapshot`] and changed through a [`Transaction`]. Every change gets the next
//! number, in commit order. A print's id is the number of the change that added it, so ids ascend and are never
//! reused, and a removal leaves a nameless [`Removal`]. Whatever is derived from a store, in any process, catches up
//! by reading what lies past the last number it saw.
//!
//! Everything that is read is checked against a checksum first. [`SqliteStore`] keeps it all in one file.
//! A [`SharedStore`] is on a server that many machines use.

mod draft;
mod error;
mod name;
mod records;
mod shared;
mod sqlite;

use std::{ops::Range, path::Path};

pub use draft::{DRAFT_INFIX, draft_of};
pub use error::{Error, Result};
pub use name::{BadName, Name};
pub use records::{
    Ahead, NewPrint, Owner, PrintRecord, Removal, SourceHash, State, checksum, new_mark, now, setting_checksum,
};
use ridgetree_template::Template;
pub use shared::{Shard, SharedSnapshot, SharedStore};
pub use sqlite::SqliteStore;

/// Subjects and prints that several threads and processes share.
pub trait Store: Send + Sync {
    /// Sees everything that was committed before the call, and nothing later. It never waits for a writer.
    fn read(&self) -> Result<Box<dyn Snapshot + '_>>;

    /// As [`Store::read`], for going through many records once. What it has read does not stay in memory.
    fn scan(&self) -> Result<Box<dyn Snapshot + '_>>;

    /// Waits for its turn to write. Dropping the transaction undoes it.
    fn write(&self) -> Result<Box<dyn Transaction + '_>>;

    /// Clears what was removed out of the logs. Gives `false` if a long snapshot still needs it; a later call or
    /// commit then finishes the work.
    fn wipe(&self) -> Result<bool>;

    /// Gives the space of removed prints back to the system, once there are as many of them as of the others.
    fn compact(&self) -> Result<()>;

    /// Writes a snapshot as a file that [`SqliteStore::open`] takes. Gives `false` if the name is taken.
    fn backup(&self, path: &Path) -> Result<bool>;
}

/// A store at one moment. Keep it briefly: what it can see cannot be wiped.
pub trait Snapshot {
    /// The last change and the counts.
    fn state(&self) -> State;

    /// A random number given to the commit that made a change. It tells a store from a copy that went its own way.
    fn mark(&self, change: u64) -> Result<Option<u64>>;

    /// Says what is about to be read one by one, so that a store across a network can fetch it all at once.
    fn prefetch(&self, _ahead: Ahead) -> Result<()> {
        Ok(())
    }

    /// The settings whose keys start with `prefix`, in order of key.
    fn settings(&self, prefix: &str) -> Result<Vec<(String, String)>>;

    /// The value of the setting with exactly this key.
    fn setting(&self, key: &str) -> Result<Option<String>> {
        Ok(self.settings(key)?.into_iter().find_map(|(found, value)| (found == key).then_some(value)))
    }

    /// The id of the subject with this name.
    fn subject_id(&self, name: &Name) -> Result<Option<u64>>;

    /// The name of a subject that exists.
    fn name(&self, subject: u64) -> Result<Name>;

    /// The first `limit` subject ids above `after`. They ascend in order of enrolment.
    fn subject_ids(&self, after: u64, limit: usize) -> Result<Vec<u64>>;

    /// The prints of a subject that exists, oldest first. There is at least one.
    fn prints_of(&self, subject: u64) -> Result<Vec<PrintRecord>>;

    /// The first `limit` prints with ids above `after`.
    fn prints(&self, after: u64, limit: usize) -> Result<Vec<PrintRecord>>;

    /// A print, unless it was removed or never enrolled.
    fn print(&self, id: u64) -> Result<Option<PrintRecord>>;

    /// The template of a print that was enrolled, unless it was removed since.
    fn template(&self, id: u64) -> Result<Option<Template>>;

    /// The templates of all the prints in a range of ids.
    fn templates(&self, ids: Range<u64>) -> Result<Vec<(u64, Template)>>;

    /// The image that was kept with a print.
    fn image(&self, id: u64) -> Result<Option<Vec<u8>>>;

    /// The first removal after a change.
    fn removal_after(&self, change: u64) -> Result<Option<Removal>>;

    /// The removed prints in a range of ids, in order.
    fn removed(&self, ids: Range<u64>) -> Result<Vec<u64>>;

    /// The pairs of numbers that were put in a list, in order and each once.
    fn pairs(&self, list: u64) -> Result<Vec<[u64; 2]>>;

    /// The space that the store takes, without its logs.
    fn byte_len(&self) -> Result<u64>;

    /// Faults in how the data is laid out, which reading every record might not show.
    fn structural_faults(&self) -> Result<Vec<String>>;
}

/// Changes that become durable and visible together. It sees its own changes.
pub trait Transaction: Snapshot {
    /// Adds a print, and its subject if that is new.
    fn add_print(&mut self, owner: Owner, print: &NewPrint) -> Result<PrintRecord>;

    /// Overwrites a print with zeros, and its subject's name if it was their last.
    fn remove_print(&mut self, print: &PrintRecord) -> Result<()>;

    /// Gives a subject a name that no other has.
    fn rename(&mut self, subject: u64, name: &Name) -> Result<()>;

    /// Gives all of one subject's prints to another, and removes the first.
    fn merge(&mut self, from: u64, into: u64) -> Result<()>;

    /// Sets a setting, or removes it.
    fn set(&mut self, key: &str, value: Option<&str>) -> Result<()>;

    /// Puts a pair in a list. All three numbers are under 2^63.
    fn add_pair(&mut self, list: u64, pair: [u64; 2]) -> Result<()>;

    /// Returns once the changes would survive a power cut.
    fn commit(self: Box<Self>) -> Result<State>;
}

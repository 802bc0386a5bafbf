//! What a store adds when many machines use it.

use std::{fmt, ops::Range, str::FromStr};

use crate::{Result, Snapshot, Store};

/// One of the parts that a gallery's subjects are dealt into. The store says which subjects it has, by their ids alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    number: u16,
    count: u16,
}

impl Shard {
    /// The most shards of a gallery: room for tens of billions of prints.
    pub const MAX_COUNT: u16 = 4096;

    /// The shard with this number, from 1 to `count`.
    pub fn new(number: u16, count: u16) -> Option<Self> {
        [1, number, count, Self::MAX_COUNT].is_sorted().then_some(Self { number, count })
    }

    /// Every one of `count` shards.
    pub fn all(count: u16) -> impl Iterator<Item = Self> {
        (1..=count).filter_map(move |number| Self::new(number, count))
    }

    /// Its number, from 1.
    pub fn number(self) -> u16 {
        self.number
    }

    /// How many shards there are.
    pub fn count(self) -> u16 {
        self.count
    }
}

/// As in `2/4`.
impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard =
            text.split_once('/').and_then(|(number, count)| Self::new(number.parse().ok()?, count.parse().ok()?));
        shard.ok_or_else(|| {
            format!("write a shard as 2/4: its number from 1, and their count up to {}", Self::MAX_COUNT)
        })
    }
}

/// A store on a server.
pub trait SharedStore: Store {
    /// As [`Store::read`].
    fn read_shared(&self) -> Result<Box<dyn SharedSnapshot + '_>>;

    /// The version of its layout.
    fn format(&self) -> u32;
}

/// A snapshot from which a copy of one shard can be kept up to date.
pub trait SharedSnapshot: Snapshot {
    /// The shard's subjects who gained or lost a print in these changes, in order. A print that was added in them and
    /// has moved since counts for the subject who has it now.
    fn touched(&self, shard: Shard, changes: Range<u64>) -> Result<Vec<u64>>;

    /// The subjects who gained prints by a merge after this change, in order.
    fn takers(&self, after: u64) -> Result<Vec<u64>>;

    /// Those of these subjects who exist, in the same order. It prefetches their names and print records.
    fn existing(&self, subjects: &[u64]) -> Result<Vec<u64>>;
}

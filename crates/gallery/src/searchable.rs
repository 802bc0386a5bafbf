//! A gallery as the cascade sees it.

use ridgetree_index::Segment;
use ridgetree_store::Snapshot;
use ridgetree_template::{Finger, Template};

use crate::{Result, query::compatible};

/// The prints that a search may find.
pub(crate) trait Searchable {
    /// The default index, in order of print id. It may still hold removed prints.
    fn segments(&self) -> &[&Segment];

    /// How many prints are enrolled.
    fn print_count(&self) -> u64;

    /// The template of a print in the segments, or `None` if it was removed or this search has no use for it.
    fn template(&self, print_id: u64) -> Result<Option<Template>>;
}

/// The enrolled prints that can be of a probe's finger.
pub(crate) struct Scope<'a> {
    pub snapshot: &'a dyn Snapshot,
    pub segments: &'a [&'a Segment],
    pub finger: Finger,
    /// Sets aside further prints, by id.
    pub wanted: &'a dyn Fn(u64) -> bool,
}

impl Searchable for Scope<'_> {
    fn segments(&self) -> &[&Segment] {
        self.segments
    }

    fn print_count(&self) -> u64 {
        self.snapshot.state().prints
    }

    fn template(&self, print_id: u64) -> Result<Option<Template>> {
        let fits =
            || self.snapshot.print(print_id).map(|print| print.is_none_or(|p| compatible(p.finger, self.finger)));
        if !(self.wanted)(print_id) || self.finger != Finger::UNKNOWN && !fits()? {
            return Ok(None);
        }
        Ok(self.snapshot.template(print_id)?)
    }
}

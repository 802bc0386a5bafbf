//! From a probe to the prints most like it.

use ridgetree_index::{Entries, Scheme};
use ridgetree_matcher::{Prepared, compare};
use ridgetree_template::Template;

use crate::{Result, searchable::Searchable};

/// The default index, which lists the prints and files them under no key.
pub(crate) struct Tree;

impl Scheme for Tree {
    fn id(&self) -> String {
        "list 1".to_owned()
    }

    fn code_len(&self) -> usize {
        0
    }

    fn file(&self, _: &Template, _: &mut Entries) {}
}

/// Print ids, in any order, each with the score that [`compare`] gives it.
pub(crate) fn search(
    prints: &impl Searchable,
    probe: &Template,
    _effort: f32,
    _threshold: f32,
) -> Result<Vec<(u64, f32)>> {
    let (probe, mut found) = (Prepared::new(probe), Vec::with_capacity(prints.print_count() as usize));
    for segment in prints.segments() {
        for ordinal in 0..segment.print_count() as u32 {
            let id = segment.print_id(ordinal)?;
            found.extend(prints.template(id)?.map(|template| (id, compare(&probe, &Prepared::new(&template)))));
        }
    }
    Ok(found)
}

//! The experiments of the two papers, by their own protocols.
//!
//! - 2010: Mansukhani, Tulyakov and Govindaraju, "A Framework for Efficient Fingerprint Identification Using a Minutiae
//!   Tree".
//! - 2008: Shuai, Zhang and Hao, "Fingerprint Indexing Based on Composite Set of Reduced SIFT Features".
//!
//! They search a gallery's own schemes and segments, in memory, and count votes alone: no matcher takes part.

mod poll;
pub mod sift;
mod sift_picture;
pub mod tree;
pub mod tree_synthetic;

use crate::{
    Lab, PrintSet,
    report::{Section, Table},
};

/// Both papers enrol this many impressions of a finger.
const ENROLLED: usize = 3;

/// The sets that have impressions left to search for once those are enrolled. The section names the others.
fn usable_sets<'a>(lab: &Lab<'a>, section: &mut Section) -> Vec<&'a PrintSet> {
    let (usable, others): (Vec<_>, Vec<_>) =
        lab.dataset.sets.iter().partition(|set| set.fingers().any(|samples| samples.len() > ENROLLED));
    for set in others {
        section.text(format!("{} is left out: no finger in it has more than {ENROLLED} impressions.", set.name));
    }
    usable
}

/// What a paper leaves open, beside what is assumed here.
fn assumptions(name: &str, rows: &[[&str; 2]]) -> Table {
    let mut table = Table::new(format!("{name}-assumptions"), "What the paper leaves open", ["Open", "Assumed here"]);
    rows.iter().for_each(|row| table.row(row.map(Into::into)));
    table
}

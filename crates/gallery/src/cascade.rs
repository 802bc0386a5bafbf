//! From a probe to the prints most like it: the index's shortlist, an estimate for each, then the matcher for a few.

use std::collections::HashSet;

use ridgetree_index::tree::{self, Budget, Candidate};
use ridgetree_matcher::{Layout, Prepared, compare, estimate};
use ridgetree_template::Template;

use crate::{
    Result,
    searchable::{ReadAhead, Searchable},
};

/// The default work among a million prints, split so that a step gains about as much from more time as any other.
const LEAVES: f32 = 7_000.0;
const POSTINGS: f32 = 4.5e6;
const HITS: f32 = 210_000.0;
const CHECKS: f32 = 5_000.0;
const ESTIMATES: f32 = 180.0;
const COMPARISONS: f32 = 16.0;

/// A smaller gallery leaves time over, so up to this many more prints are compared in full; fewer once one matches.
const SPARE_COMPARISONS: f32 = 250.0;
const SPARE_AFTER_MATCH: f32 = 50.0;

/// A probe with more minutiae is dear to compare and easy for the index, so it gets fewer spare comparisons.
const FLAT_MINUTIAE: f32 = 64.0;

/// Even the smallest gallery gets this share of the work.
const LEAST_SHARE: f32 = 0.08;

/// Points of score that a nat of the index's merit adds to an estimate, which sees only one alignment.
const MERIT_POINTS: f32 = 1.0;

/// A print whose estimate is within this many points of the threshold is always compared, and costs no other print its
/// turn. So a search finds every subject in its shortlist that has the finger.
const NEAR_THRESHOLD: f32 = 10.0;

/// The shortlist is this many times longer than the estimates, for when its prints are removed or match.
const RESERVE: usize = 8;

/// What is asked of one probe's search.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    pub effort: f32,
    /// The score of a match.
    pub threshold: f32,
    /// So many prints are wanted, if there are as many to be had.
    pub least: usize,
    /// The probes of the query, which share its spare time.
    pub probes: usize,
}

/// Print ids, in any order, each with the score that [`compare`] gives it.
pub(crate) fn search(prints: &impl Searchable, probe: &Template, demand: Demand) -> Result<Vec<(u64, f32)>> {
    let Demand { effort, threshold, least, probes } = demand;
    // Past a million each print gets the same work, which keeps the misses level. Under it, each gets more.
    let millions = prints.print_count() as f32 / 1e6;
    let share = millions.max(millions.sqrt()).max(LEAST_SHARE);
    // A shard reads the same leaves as the whole gallery would, and does its part of the rest.
    let part = prints.part();
    let scaled = |work: f32| (work * share * effort * part).ceil() as usize;
    let budget = Budget {
        leaves: (LEAVES * (share * effort).sqrt()) as usize,
        postings: scaled(POSTINGS),
        hits: scaled(HITS),
        checks: least.max(scaled(CHECKS)),
        candidates: least.max(RESERVE * scaled(ESTIMATES) + (SPARE_COMPARISONS * effort) as usize),
    };
    let shortlist = tree::search(prints.segments(), probe, budget)?.candidates;
    let own_spare = (FLAT_MINUTIAE / probe.minutiae().len() as f32).min(1.0).powi(2) / probes as f32;
    let (probe, prints) = (Prepared::new(probe), &ReadAhead::new(prints, &shortlist));

    let (near, mut others) = estimate_each(prints, &probe, &shortlist, scaled(ESTIMATES), threshold)?;
    others.truncate((COMPARISONS * (share * effort * part).sqrt()).ceil() as usize);
    let score = |promising: Promising| (promising.print_id, compare(&probe, &promising.layout.into()));
    let mut found: Vec<_> = near.into_iter().chain(others).map(score).collect();

    let has_match = found.iter().any(|&(_, score)| score >= threshold);
    let spare = if has_match { SPARE_AFTER_MATCH } else { SPARE_COMPARISONS } * effort * (1.0 - 3.0 * millions.sqrt());
    let goal = least.max(found.len() + (spare * own_spare * part).ceil() as usize);
    compare_more(prints, &probe, &shortlist, goal, &mut found)?;
    Ok(found)
}

struct Promising {
    print_id: u64,
    layout: Layout,
    promise: f32,
}

/// The prints that come near the threshold, and the first `count` others with the most promising first.
fn estimate_each(
    prints: &impl Searchable,
    probe: &Prepared,
    shortlist: &[Candidate],
    count: usize,
    threshold: f32,
) -> Result<(Vec<Promising>, Vec<Promising>)> {
    let (mut near, mut others) = (Vec::new(), Vec::with_capacity(count.min(shortlist.len())));
    for &Candidate { print_id, pair, merit } in shortlist {
        let Some(template) = prints.template(print_id)? else { continue };
        let layout = Layout::new(&template);
        let estimate = estimate(probe.layout(), &layout, pair);
        let list = if estimate > threshold - NEAR_THRESHOLD { &mut near } else { &mut others };
        list.push(Promising { print_id, layout, promise: estimate + MERIT_POINTS * merit });
        if others.len() == count {
            break;
        }
    }
    others.sort_by(|a, b| b.promise.total_cmp(&a.promise));
    Ok((near, others))
}

/// Compares prints until it has `goal`: the rest of the shortlist, and then those that the index did not find. Their
/// number is limited, since the search may have no use for most of them.
fn compare_more(
    prints: &impl Searchable,
    probe: &Prepared,
    shortlist: &[Candidate],
    goal: usize,
    found: &mut Vec<(u64, f32)>,
) -> Result<()> {
    let mut seen: HashSet<_> = found.iter().map(|&(id, _)| id).collect();
    let segments = prints.segments().iter();
    let all = segments.flat_map(|segment| (0..segment.print_count() as u32).map(|ordinal| segment.print_id(ordinal)));
    for print_id in shortlist.iter().map(|candidate| Ok(candidate.print_id)).chain(all.take(2 * goal)) {
        let print_id = print_id?;
        if found.len() >= goal {
            break;
        } else if seen.insert(print_id)
            && let Some(template) = prints.template(print_id)?
        {
            found.push((print_id, compare(probe, &Prepared::new(&template))));
        }
    }
    Ok(())
}

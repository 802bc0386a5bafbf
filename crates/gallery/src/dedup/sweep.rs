//! Searches each print once, and keeps the links.

use std::collections::HashMap;

use rayon::prelude::*;
use ridgetree_store::{PrintRecord, Snapshot};

use super::{Run, progress::Progress, score_subjects};
use crate::{Error, Print, Result, searchable::Likeness};

/// Prints for each thread between two commits: about a second's work, which is what a kill loses.
const PAGE_PRINTS: usize = 128;

/// Where a print scores within this of the threshold, the two subjects' other fingers may make up the rest. The best
/// stranger of a search is about 10 lower still, so that few pairs are compared in full.
const FUSION_MARGIN: f32 = 25.0;

impl Run<'_> {
    /// Gives the progress at its end, and the number of searches.
    pub(super) fn sweep(&self, tell: &mut dyn FnMut(u64, u64) -> bool) -> Result<(Progress, u64)> {
        let mut progress = self.resume()?;
        let ends = [self.sides[0].store.read()?.state().last_change, progress.other_end()];
        let sides = if self.within { 0..1 } else { 0..2 };
        let left =
            |progress: &Progress| sides.clone().map(|side| ends[side].saturating_sub(progress.searched[side])).sum();
        let (total, mut searches): (u64, u64) = (left(&progress), 0);
        for side in sides.clone() {
            while progress.searched[side] < ends[side] {
                let count = PAGE_PRINTS * rayon::current_num_threads();
                let mut page = self.sides[side].store.read()?.prints(progress.searched[side], count)?;
                page.retain(|print| print.id <= ends[side]);
                let links: Vec<_> =
                    page.par_iter().map(|print| self.links_of(side, print.id)).collect::<Result<_>>()?;
                progress.searched[side] = page.last().map_or(ends[side], |last| last.id);
                self.save(&progress, &links.concat())?;
                searches += page.len() as u64;
                if !tell(total - left(&progress), total) {
                    return Err(Error::Stopped);
                }
            }
        }
        if self.within {
            progress.searched[1] = progress.searched[0];
        }
        Ok((progress, searches))
    }

    /// Searches the opposite side for one print.
    fn links_of(&self, side: usize, id: u64) -> Result<Vec<[u64; 2]>> {
        let here = self.sides[side].store.read()?;
        let Some(record) = here.print(id)? else { return Ok(Vec::new()) };
        let probe = Print::stored(&*here, &record)?;
        drop(here);
        let likeness = Likeness {
            effort: self.options.effort,
            threshold: self.review,
            least: self.review - FUSION_MARGIN,
            except: self.within.then_some(record.subject),
        };
        let gallery = self.sides[1 - side];
        let links = |there: &dyn Snapshot, found| self.links_among(side, id, there, found);
        if let Some(links) = gallery.scatter(|front| front.prints_like(&probe, likeness, links))? {
            return Ok(links);
        }
        gallery.indexes.default().search(|there, segments, _| {
            // The print may have moved to another subject since, or be gone.
            let except = if self.within { there.print(id)?.map(|print| print.subject) } else { None };
            let found = Likeness { except, ..likeness }.search(there, segments, &probe, there.state().prints)?;
            links(there, found)
        })
    }

    /// The links from a print to those that its search found.
    fn links_among(&self, side: usize, id: u64, there: &dyn Snapshot, found: Vec<(u64, f32)>) -> Result<Vec<[u64; 2]>> {
        let (mut links, mut fused) = (Vec::new(), HashMap::new());
        let elsewhere = (!self.within).then(|| self.sides[side].store.read()).transpose()?;
        let here = elsewhere.as_deref().unwrap_or(there);
        let Some(print) = here.print(id)? else { return Ok(links) };
        let has_others = here.prints_of(print.subject)?.len() > 1;
        for (other, score) in found.into_iter().filter(|&(_, score)| has_others || score >= self.review) {
            let Some(PrintRecord { subject, .. }) = there.print(other)? else { continue };
            if score < self.review && !fused.contains_key(&subject) {
                fused.insert(subject, score_subjects([(here, print.subject), (there, subject)])?);
            }
            if score >= self.review || fused.get(&subject).is_some_and(|&fused| fused >= self.review) {
                links.push(if side == 1 || self.within && other < id { [other, id] } else { [id, other] });
            }
        }
        Ok(links)
    }
}

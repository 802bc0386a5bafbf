//! Searches each print once, and keeps the links.

use std::collections::HashMap;

use rayon::prelude::*;
use ridgetree_store::PrintRecord;

use super::{Run, progress::Progress, score_subjects};
use crate::{Error, Result, cascade, searchable::Scope};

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
        self.sides[1 - side].indexes.default().search(|there, segments, _| {
            let elsewhere = (!self.within).then(|| self.sides[side].store.read()).transpose()?;
            let here = elsewhere.as_deref().unwrap_or(there);
            let (Some(print), Some(template)) = (here.print(id)?, here.template(id)?) else { return Ok(Vec::new()) };
            let own = here.prints_of(print.subject)?;
            let wanted = |id| !self.within || own.binary_search_by_key(&id, |print| print.id).is_err();
            let scope = Scope { snapshot: there, segments, finger: print.finger, wanted: &wanted };

            let (mut links, mut fused) = (Vec::new(), HashMap::new());
            for (other, score) in cascade::search(&scope, &template, self.options.effort, self.review, 0)? {
                if score < self.review - FUSION_MARGIN {
                    continue;
                }
                let Some(PrintRecord { subject, .. }) = there.print(other)? else { continue };
                if score < self.review && !fused.contains_key(&subject) && own.len() > 1 {
                    fused.insert(subject, score_subjects([(here, print.subject), (there, subject)])?);
                }
                if score >= self.review || fused.get(&subject).is_some_and(|&fused| fused >= self.review) {
                    links.push(if side == 1 || self.within && other < id { [other, id] } else { [id, other] });
                }
            }
            Ok(links)
        })
    }
}

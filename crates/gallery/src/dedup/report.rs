//! From links between prints to pairs and groups of subjects.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;
use ridgetree_store::Snapshot;

use super::{Band, DISMISSED_LIST, DuplicatePair, Run, dismissal, score_subjects};
use crate::Result;

/// Links that are read from one snapshot.
const PAGE_LINKS: usize = 1024;

impl Run<'_> {
    /// The pairs that have a link with a print past `since` on its side.
    pub(super) fn report(&self, since: [u64; 2]) -> Result<Vec<DuplicatePair>> {
        let snapshot = self.sides[0].store.read()?;
        let (mut links, dismissed) = (snapshot.pairs(self.list)?, snapshot.pairs(DISMISSED_LIST)?);
        drop(snapshot);
        links.retain(|link| link[0] > since[0] || link[1] > since[1]);

        // One link stands for each pair of subjects.
        let mut seen = BTreeSet::new();
        let mut open = Vec::new();
        for page in links.chunks(PAGE_LINKS) {
            self.with_snapshots(|[here, there]| {
                for &link in page {
                    let (Some(a), Some(b)) = (here.print(link[0])?, there.print(link[1])?) else { continue };
                    if dismissed.binary_search(&dismissal([&a, &b])).is_err()
                        && seen.insert(self.ordered([a.subject, b.subject]))
                    {
                        open.push(link);
                    }
                }
                Ok(())
            })?;
        }
        let scored = open.into_par_iter().filter_map(|link| self.pair(link).transpose());
        Ok(self.grouped(scored.collect::<Result<_>>()?))
    }

    fn with_snapshots<T>(&self, work: impl FnOnce([&dyn Snapshot; 2]) -> Result<T>) -> Result<T> {
        let here = self.sides[0].store.read()?;
        let there = (!self.within).then(|| self.sides[1].store.read()).transpose()?;
        work([&*here, there.as_deref().unwrap_or(&*here)])
    }

    fn ordered(&self, [a, b]: [u64; 2]) -> [u64; 2] {
        if self.within && b < a { [b, a] } else { [a, b] }
    }

    /// The subjects of a link, if they are still two and score high enough.
    fn pair(&self, link: [u64; 2]) -> Result<Option<([u64; 2], DuplicatePair)>> {
        self.with_snapshots(|[here, there]| {
            let (Some(a), Some(b)) = (here.print(link[0])?, there.print(link[1])?) else { return Ok(None) };
            let [a, b] = self.ordered([a.subject, b.subject]);
            if self.within && a == b {
                return Ok(None);
            }
            let score = score_subjects([(here, a), (there, b)])?;
            let band = if score >= self.certain { Band::Certain } else { Band::Review };
            let pair =
                DuplicatePair { group: 0, subject: here.name(a)?.into(), other: there.name(b)?.into(), score, band };
            Ok((score >= self.review).then_some(([a, b], pair)))
        })
    }

    /// Numbers the connected groups in order of their best pair.
    fn grouped(&self, mut pairs: Vec<([u64; 2], DuplicatePair)>) -> Vec<DuplicatePair> {
        pairs.sort_by(|a, b| b.1.score.total_cmp(&a.1.score).then(a.0.cmp(&b.0)));
        let nodes = |[a, b]: [u64; 2]| [(false, a), (!self.within, b)];
        let mut pairs_of: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, (subjects, _)) in pairs.iter().enumerate() {
            nodes(*subjects).into_iter().for_each(|node| pairs_of.entry(node).or_default().push(index));
        }
        let mut groups = 0;
        for first in 0..pairs.len() {
            if pairs[first].1.group == 0 {
                groups += 1;
                let mut reached = vec![first];
                while let Some(index) = reached.pop() {
                    pairs[index].1.group = groups;
                    reached.extend(nodes(pairs[index].0).iter().filter_map(|node| pairs_of.remove(node)).flatten());
                }
            }
        }
        pairs.sort_by_key(|(_, pair)| pair.group);
        pairs.into_iter().map(|(_, pair)| pair).collect()
    }
}

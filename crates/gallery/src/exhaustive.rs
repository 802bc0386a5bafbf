//! Search by comparing with every print.

use std::{
    collections::HashMap,
    sync::{Arc, PoisonError, RwLock},
};

use rayon::prelude::*;
use ridgetree_matcher::Prepared;
use ridgetree_store::{PrintRecord, Snapshot};
use ridgetree_template::Template;

use crate::{
    Gallery, Result,
    error::damaged_store,
    identify::{Ranking, keep_best},
    query::{Query, template_of},
};

/// Prints that stay prepared from one search to the next: about 200 MB.
const CACHED_PRINTS: usize = 16_384;

/// Subjects that are read before they are compared on all threads.
const PAGE_SUBJECTS: usize = 256;

/// Prepared templates by print id, which is never reused. Every search reads the gallery in the same order, so evicting
/// would never help: the first prints stay.
#[derive(Default)]
pub(crate) struct PreparedCache(RwLock<HashMap<u64, Arc<Prepared>>>);

enum Loaded {
    Cached(Arc<Prepared>),
    Stored(Template),
}

impl PreparedCache {
    pub fn clear(&self) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn load(&self, snapshot: &dyn Snapshot, print: &PrintRecord) -> Result<Loaded> {
        let cached = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&print.id).cloned();
        cached.map_or_else(|| template_of(snapshot, print).map(Loaded::Stored), |prepared| Ok(Loaded::Cached(prepared)))
    }

    fn prepare(&self, id: u64, loaded: Loaded) -> Arc<Prepared> {
        let prepared = match loaded {
            Loaded::Cached(prepared) => return prepared,
            Loaded::Stored(template) => Arc::new(Prepared::new(&template)),
        };
        let mut cache = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if cache.len() < CACHED_PRINTS {
            cache.insert(id, prepared.clone());
        }
        prepared
    }
}

impl Gallery {
    /// The best `count` of all the subjects.
    pub(crate) fn rank_all(&self, snapshot: &dyn Snapshot, query: &Query, count: usize) -> Result<Ranking> {
        let score = |(subject, prints): (u64, Vec<(PrintRecord, Loaded)>)| {
            let prepare = |(print, loaded): (PrintRecord, _)| (print.finger, self.prepared.prepare(print.id, loaded));
            let prints: Vec<_> = prints.into_iter().map(prepare).collect();
            let score =
                query.score(prints.iter().map(|(finger, _)| *finger), |_, _| None, |print| Ok(&*prints[print].1));
            score.map(|score| score.map(|score| (subject, score))).transpose()
        };

        let (mut ranking, mut after, mut seen) = (Ranking::new(), 0, 0);
        loop {
            let mut page = Vec::with_capacity(PAGE_SUBJECTS);
            for subject in snapshot.subject_ids(after, PAGE_SUBJECTS)? {
                let prints = snapshot.prints_of(subject)?;
                (after, seen) = (subject, seen + prints.len() as u64);
                let reached = prints.into_iter().filter(|print| query.reaches(print.finger));
                let loaded = reached.map(|print| Ok((print, self.prepared.load(snapshot, &print)?)));
                page.push((subject, loaded.collect::<Result<_>>()?));
            }
            if page.is_empty() {
                break;
            }
            ranking.extend(page.into_par_iter().filter_map(score).collect::<Result<Ranking>>()?);
            if ranking.len() / 2 > count {
                keep_best(&mut ranking, count);
            }
        }
        keep_best(&mut ranking, count);
        (seen == snapshot.state().prints).then_some(ranking).ok_or_else(|| damaged_store("some subjects are missing"))
    }
}

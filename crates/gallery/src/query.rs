//! The prints of one person, scored against a subject.

use std::borrow::Borrow;

use ridgetree_matcher::{Prepared, compare, paired_minutiae};
use ridgetree_store::{PrintRecord, Snapshot};
use ridgetree_template::{Finger, Template};

use crate::{
    Error, Print, Result, SearchOptions,
    composite::composite,
    error::damaged_store,
    fusion::{Pair, fuse},
};

/// Probes this alike are taken for one finger. A mistake only forgoes adding up their evidence.
const SAME_FINGER_SCORE: f32 = 25.0;

pub(crate) struct Query<'a> {
    pub probes: Vec<Probe<'a>>,
}

pub(crate) struct Probe<'a> {
    pub print: &'a Print,
    pub prepared: Prepared,
    /// The same for all the probes that may be of one finger.
    group: usize,
}

/// Whether prints in these positions can be of one finger.
pub(crate) fn compatible(a: Finger, b: Finger) -> bool {
    a == b || a == Finger::UNKNOWN || b == Finger::UNKNOWN
}

/// The template of a print that the snapshot has a record of.
pub(crate) fn template_of(snapshot: &dyn Snapshot, print: &PrintRecord) -> Result<Template> {
    snapshot.template(print.id)?.ok_or_else(|| damaged_store(format!("the template of print {} is missing", print.id)))
}

impl<'a> Query<'a> {
    pub fn new(prints: &'a [Print]) -> Result<Self> {
        if !(1..=SearchOptions::MAX_PROBES).contains(&prints.len()) {
            return Err(Error::QuerySize(prints.len()));
        }
        let mut probes: Vec<Probe> = Vec::with_capacity(prints.len());
        for (group, print) in prints.iter().enumerate() {
            let prepared = Prepared::new(&print.template);
            let same_finger = |other: &&Probe| {
                print.finger == other.print.finger && print.finger != Finger::UNKNOWN
                    || compare(&prepared, &other.prepared) >= SAME_FINGER_SCORE
            };
            let joined: Vec<usize> = probes.iter().filter(same_finger).map(|other| other.group).collect();
            probes.iter_mut().filter(|other| joined.contains(&other.group)).for_each(|other| other.group = group);
            probes.push(Probe { print, prepared, group });
        }
        Ok(Self { probes })
    }

    /// That of its best print.
    pub fn quality(&self) -> u8 {
        self.probes.iter().map(|probe| probe.print.quality()).max().unwrap_or(0)
    }

    /// Whether any of its prints is sound enough for "no match" to be trusted.
    pub fn is_conclusive(&self) -> bool {
        self.probes.iter().any(|probe| probe.print.is_conclusive())
    }

    /// Whether any probe can be of a print's finger.
    pub fn reaches(&self, finger: Finger) -> bool {
        self.probes.iter().any(|probe| compatible(probe.print.finger, finger))
    }

    /// The score of a subject whose prints have these positions, or `None` if no position fits a probe.
    /// `known(probe, print)` gives the comparisons that were made already, and `prepare(print)` what the others need.
    pub fn score<P: Borrow<Prepared>>(
        &self,
        fingers: impl Iterator<Item = Finger> + Clone,
        known: impl Fn(usize, usize) -> Option<f32>,
        prepare: impl Fn(usize) -> Result<P>,
    ) -> Result<Option<f32>> {
        let mut pairs = Vec::new();
        for (print, finger) in fingers.clone().enumerate() {
            let first_of_position = || fingers.clone().position(|other| other == finger);
            let print_finger = (finger != Finger::UNKNOWN).then(first_of_position).flatten().unwrap_or(print);
            let mut prepared = None;
            for (index, probe) in self.probes.iter().enumerate().filter(|(_, p)| compatible(p.print.finger, finger)) {
                let score = match known(index, print) {
                    Some(score) => score,
                    None => {
                        let other = prepared.take().map_or_else(|| prepare(print), Ok)?;
                        compare(&probe.prepared, P::borrow(prepared.insert(other)))
                    }
                };
                pairs.push(Pair { prints: [index, print], probe_finger: probe.group, print_finger, score });
            }
        }
        let Some(fused) = fuse(&mut pairs) else { return Ok(None) };
        let paired = |&Pair { prints: [probe, print], .. }: &Pair| {
            Ok(paired_minutiae(&self.probes[probe].prepared, prepare(print)?.borrow()))
        };
        Ok(Some(fused.max(composite(&pairs, paired)?)))
    }

    /// The score of an enrolled subject. `known(probe, print id)` gives the comparisons that were made already.
    pub fn score_enrolled(
        &self,
        snapshot: &dyn Snapshot,
        prints: &[PrintRecord],
        known: impl Fn(usize, u64) -> Option<f32>,
    ) -> Result<Option<f32>> {
        let prepare = |print: usize| Ok(Prepared::new(&template_of(snapshot, &prints[print])?));
        self.score(prints.iter().map(|print| print.finger), |probe, print| known(probe, prints[print].id), prepare)
    }
}

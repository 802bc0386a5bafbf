//! Files numbered fingers under a voting scheme, and counts the votes of probes.

use rayon::prelude::*;
use ridgetree_index::{Entries, Segment, SegmentBuilder, VotingScheme};
use ridgetree_template::Template;

use super::ENROLLED;
use crate::{
    Result,
    lab::cpu_ms,
    rankings::{Listed, Ranking, Rankings},
    rates,
};

/// A print to search for.
pub struct Probe<'a> {
    pub name: String,
    pub finger: usize,
    /// Without one, the search finds nothing.
    pub template: Option<&'a Template>,
}

/// Adds the templates of a finger whose number is above all before it. At most [`ENROLLED`] are taken.
pub fn file<'a>(
    builder: &mut SegmentBuilder,
    scheme: &dyn VotingScheme,
    finger: usize,
    templates: impl IntoIterator<Item = &'a Template>,
) {
    let mut entries = Entries::default();
    for (id, template) in (finger * ENROLLED..).zip(templates).take(ENROLLED) {
        entries.clear();
        scheme.file(template, &mut entries);
        builder.add(id as u64, &entries);
    }
}

/// The segment of fingers that are numbered from 0.
pub fn enroll<'a>(
    scheme: &dyn VotingScheme,
    fingers: impl IntoIterator<Item = impl IntoIterator<Item = &'a Template>>,
) -> Segment {
    let mut builder = SegmentBuilder::new(scheme);
    fingers.into_iter().enumerate().for_each(|(finger, templates)| file(&mut builder, scheme, finger, templates));
    builder.build()
}

/// Ranks the segment's `fingers` by each probe's votes. `name` gives a finger's.
pub fn search(
    scheme: &dyn VotingScheme,
    segment: &Segment,
    probes: &[Probe],
    fingers: usize,
    name: impl Fn(usize) -> String + Sync,
) -> Result<Rankings> {
    let search = |probe: &Probe| {
        let ranking = Ranking { probe: probe.name.clone(), finger: name(probe.finger), ..Ranking::default() };
        let Some(template) = probe.template else { return Ok(ranking) };
        let (votes, cpu_ms) = cpu_ms(|| {
            let votes = scheme.vote(&[segment], template, &|_| true);
            votes.map(|votes| (votes.ranked(|print| print as usize / ENROLLED), votes.share_read()))
        });
        let (ranked, share_read) = votes?;
        let listed = ranked.into_iter().map(|(finger, votes)| voted(name(finger), votes as f32)).collect();
        Ok(Ranking { listed, cpu_ms, share_read: Some(share_read), ..ranking })
    };
    Ok(Rankings { subjects: fingers, searches: probes.par_iter().map(search).collect::<Result<_>>()? })
}

/// The searches of several sets, for one table.
pub fn joined<'a>(sets: impl Iterator<Item = &'a Rankings>) -> Rankings {
    sets.fold(Rankings { subjects: 0, searches: Vec::new() }, |mut all, set| {
        all.subjects += set.subjects;
        all.searches.extend_from_slice(&set.searches);
        all
    })
}

pub fn voted(subject: String, votes: f32) -> Listed {
    Listed { subject, merit: votes, score: votes }
}

/// The shares of searches that have the right finger first alone, that list fingers but not so, and that list none.
pub fn outcomes(rankings: &Rankings) -> [f64; 3] {
    let share = |outcome: fn(&Ranking) -> bool| rates::share(rankings.searches.iter().map(outcome));
    [
        rankings.hit_rate(1),
        share(|search| !search.listed.is_empty() && search.rank() != Some(1)),
        share(|search| search.listed.is_empty()),
    ]
}

/// What [`outcomes`] gives.
pub const OUTCOMES: [&str; 3] = ["right", "wrong", "none"];

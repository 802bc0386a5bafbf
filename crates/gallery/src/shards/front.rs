//! Scatters a search over the shards, and gathers what they find.
//!
//! Every shard has the changes up to the one that the front saw, and each may have different later ones. Only a merge
//! makes that matter, since its prints may have left one shard and not yet have reached the other. So the front itself
//! compares with the subjects who took over prints during the search.

use std::collections::BTreeSet;

use ridgetree_store::{Shard, SharedSnapshot, Snapshot, State};

use super::{
    Server, channel, count,
    message::{Probe, Reply, Request, Task, decode, encode},
};
use crate::{
    Error, Gallery, Identification, Method, Print, Result, SearchOptions, compare,
    identify::{MIN_SHORTLIST, conclude, keep_best},
    query::{Query, template_of},
    searchable::Likeness,
};

/// A sharded gallery as a search found it when it began.
pub(crate) struct Front<'a> {
    server: &'a Server,
    channel: String,
    shards: u16,
    pub began: State,
}

struct Gathered<'a> {
    /// Later than anything that a shard saw.
    snapshot: Box<dyn SharedSnapshot + 'a>,
    found: Vec<(u64, f32)>,
    /// The subjects who gained prints by a merge since the search began.
    takers: Vec<u64>,
}

impl Gallery {
    /// Runs a search on the shards, or gives `None` if the gallery has none now.
    pub(crate) fn scatter<T>(&self, search: impl Fn(&Front) -> Result<T>) -> Result<Option<T>> {
        let Some(server) = &self.server else { return Ok(None) };
        let Some(front) = Front::new(server, None)? else { return Ok(None) };
        match search(&front) {
            // The old shards may be stopped as soon as their number has changed.
            Err(error @ Error::Unavailable(_)) => match Front::new(server, None)? {
                Some(now) if now.shards == front.shards => Err(error),
                now => now.as_ref().map(search).transpose(),
            },
            done => done.map(Some),
        }
    }
}

/// Whether each of so many shards has a replica that is up to date.
pub fn try_out(server: &Server, shards: u16) -> Result<()> {
    Front::new(server, Some(shards))?.map_or(Ok(()), |front| front.gather(Task::Nothing).map(drop))
}

impl<'a> Front<'a> {
    fn new(server: &'a Server, shards: Option<u16>) -> Result<Option<Self>> {
        let snapshot = server.store.read()?;
        let Some(shards) = shards.map_or_else(|| count(&*snapshot), |shards| Ok(Some(shards)))? else {
            return Ok(None);
        };
        Ok(Some(Self { server, channel: channel(&*snapshot)?, shards, began: snapshot.state() }))
    }

    pub fn identify(&self, query: &Query, options: &SearchOptions) -> Result<Identification> {
        let task = Task::Rank {
            probes: query.probes.iter().map(|probe| Probe::new(probe.print)).collect(),
            top: options.top,
            fpir: options.fpir,
            effort: options.effort,
            exhaustive: options.method == Method::Exhaustive,
        };
        let Gathered { snapshot, found: mut ranking, takers } = self.gather(task)?;
        ranking.retain(|(subject, _)| takers.binary_search(subject).is_err());
        for &subject in &takers {
            let score = query.score_enrolled(&*snapshot, &snapshot.prints_of(subject)?, |_, _| None)?;
            ranking.extend(score.map(|score| (subject, score)));
        }
        keep_best(&mut ranking, usize::MAX);

        // Some may have been removed since.
        let (count, mut best) = (options.top.max(MIN_SHORTLIST), Vec::new());
        for part in ranking.chunks(count) {
            let existing = snapshot.existing(&part.iter().map(|&(subject, _)| subject).collect::<Vec<_>>())?;
            let existing = BTreeSet::from_iter(existing);
            best.extend(part.iter().filter(|(subject, _)| existing.contains(subject)));
            if best.len() >= count {
                break;
            }
        }
        conclude(&*snapshot, query, options, best)
    }

    /// Hands `then` the prints that are like this one, with their scores. Some may have been removed since.
    pub fn prints_like<T>(
        &self,
        print: &Print,
        likeness: Likeness,
        then: impl FnOnce(&dyn Snapshot, Vec<(u64, f32)>) -> Result<T>,
    ) -> Result<T> {
        let Gathered { snapshot, mut found, takers } =
            self.gather(Task::Prints { probe: Probe::new(print), likeness })?;
        for taker in takers.into_iter().filter(|&taker| Some(taker) != likeness.except) {
            for other in snapshot.prints_of(taker)? {
                found.push((other.id, compare(&print.template, &template_of(&*snapshot, &other)?)));
            }
        }
        found.retain(|&(_, score)| score >= likeness.least);
        keep_best(&mut found, usize::MAX);
        found.dedup();
        then(&*snapshot, found)
    }

    fn gather(&self, task: Task) -> Result<Gathered<'a>> {
        let request = Request { channel: self.channel.clone(), shards: self.shards, whole: self.began, task };
        let answers = self.server.messenger.ask(&self.channel, self.shards, encode(&request).as_bytes())?;
        let replies: Vec<Reply> = answers.iter().map(|bytes| decode(bytes)).collect::<Result<_>>()?;
        let snapshot = self.server.store.read_shared()?;
        self.vet(&replies, &*snapshot)?;
        let takers = snapshot.existing(&snapshot.takers(self.began.last_change)?)?;
        Ok(Gathered { snapshot, found: replies.into_iter().flat_map(|reply| reply.found).collect(), takers })
    }

    /// Refuses replies that together may not cover this very gallery.
    fn vet(&self, replies: &[Reply], snapshot: &dyn Snapshot) -> Result<()> {
        let refuse = |cause: &str| Err(Error::Unavailable(cause.to_owned()));
        let asked = Shard::all(self.shards).map(|shard| (&self.channel, [shard.number(), shard.count()]));
        if !asked.eq(replies.iter().map(|reply| (&reply.channel, reply.shard))) {
            return refuse("a reply came from a searcher of another gallery or shard");
        }
        let positions = || replies.iter().map(|reply| reply.position);
        if positions().any(|position| position.through < self.began.last_change) {
            return refuse("a searcher is behind the store");
        }
        for seen in positions().map(|position| position.seen).collect::<BTreeSet<_>>() {
            if !seen.is_in(snapshot)? {
                return refuse("a searcher has changes that the store lacks: one of them was restored, or is a copy");
            }
        }
        let level = positions().all(|position| position.seen.last_change == self.began.last_change);
        if level && positions().map(|position| u128::from(position.prints)).sum::<u128>() != self.began.prints.into() {
            return refuse("the searchers do not hold as many prints as the store");
        }
        Ok(())
    }
}

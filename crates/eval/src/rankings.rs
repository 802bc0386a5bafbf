//! What a search method answered, and the figures and curves that follow from it.

use ridgetree::Candidate;

use crate::{
    rates::{self, Trials},
    report::{Axis, Plot, Table, Value},
};

/// A subject in a method's answer.
#[derive(Debug, Clone)]
pub struct Listed {
    /// Their name.
    pub subject: String,
    /// What the method ranks by: its votes, or else the score.
    pub merit: f32,
    /// What a threshold is applied to.
    pub score: f32,
}

impl From<Candidate> for Listed {
    fn from(candidate: Candidate) -> Self {
        Self {
            merit: candidate.votes.map_or(candidate.score, |votes| votes as f32),
            score: candidate.score,
            subject: candidate.subject,
        }
    }
}

/// One search.
#[derive(Debug, Clone, Default)]
pub struct Ranking {
    /// The probe's name.
    pub probe: String,
    /// The subject that it is a print of.
    pub finger: String,
    /// Best first.
    pub listed: Vec<Listed>,
    /// The subject that was called a match.
    pub matched: Option<String>,
    /// The time on the clock; `None` if the probe gave no template to search for.
    pub search_ms: Option<f64>,
    /// The processor time, or an even share of that of its batch.
    pub cpu_ms: f64,
    /// The share of its index that a voting method read.
    pub share_read: Option<f64>,
}

impl Ranking {
    /// The right finger's place, from 1, behind every subject that it ties with.
    pub fn rank(&self) -> Option<usize> {
        let mate = self.listed.iter().find(|listed| listed.subject == self.finger)?;
        Some(self.listed.iter().filter(|listed| listed.merit >= mate.merit).count())
    }

    /// The best score of the right finger, or of a wrong one, among the first `depth`.
    fn best(&self, mated: bool, depth: usize) -> f32 {
        let listed = self.listed.iter().take(depth).filter(|listed| (listed.subject == self.finger) == mated);
        listed.map(|listed| listed.score).fold(f32::NEG_INFINITY, f32::max)
    }
}

/// One method's searches of one gallery.
#[derive(Debug, Clone)]
pub struct Rankings {
    /// How many subjects the gallery has.
    pub subjects: usize,
    /// One for each probe.
    pub searches: Vec<Ranking>,
}

impl Rankings {
    /// The share of searches that have the right finger among their first `rank`.
    pub fn hit_rate(&self, rank: usize) -> f64 {
        rates::share(self.searches.iter().map(|search| search.rank().is_some_and(|found| found <= rank)))
    }

    /// The share of searches that do not have the right finger first.
    pub fn rank1_miss(&self) -> f64 {
        1.0 - self.hit_rate(1)
    }

    /// The share of searches whose match is not the right finger.
    pub fn default_miss(&self) -> f64 {
        rates::share(self.searches.iter().map(|search| search.matched.as_ref() != Some(&search.finger)))
    }

    /// How many searches matched a wrong finger.
    pub fn false_matches(&self) -> usize {
        self.searches.iter().filter(|search| search.matched.as_ref().is_some_and(|name| *name != search.finger)).count()
    }

    /// Each search's right finger against its best wrong one, which is what a stranger's search would have got.
    /// A right finger counts only among the first two.
    pub fn identifications(&self) -> Trials {
        let [mates, others] =
            [true, false].map(|mated| self.searches.iter().map(|search| search.best(mated, 2)).collect());
        Trials::new(mates, others)
    }

    /// Every probe against every subject. One that the method did not list has no score.
    pub fn comparisons(&self) -> Trials {
        let mates = self.searches.iter().map(|search| search.best(true, usize::MAX)).collect();
        let mut others = Vec::new();
        for search in &self.searches {
            let end = others.len() + self.subjects.saturating_sub(1);
            others.extend(
                search.listed.iter().filter(|listed| listed.subject != search.finger).map(|listed| listed.score),
            );
            others.resize(end.max(others.len()), f32::NEG_INFINITY);
        }
        Trials::new(mates, others)
    }

    fn times(&self) -> impl Iterator<Item = f64> {
        self.searches.iter().filter_map(|search| search.search_ms)
    }

    /// A search's mean time on the clock, in milliseconds.
    pub fn mean_ms(&self) -> f64 {
        rates::mean(self.times())
    }

    /// The time that 99 searches in 100 stay under.
    pub fn p99_ms(&self) -> f64 {
        rates::quantile(self.times(), 0.99)
    }

    /// A search's mean processor time.
    pub fn cpu_ms(&self) -> f64 {
        rates::mean(self.searches.iter().map(|search| search.cpu_ms))
    }

    /// The mean share of its index that a voting method read.
    pub fn share_read(&self) -> f64 {
        rates::mean(self.searches.iter().filter_map(|search| search.share_read))
    }

    /// How many subjects a search lists, on average.
    pub fn mean_listed(&self) -> f64 {
        rates::mean(self.searches.iter().map(|search| search.listed.len() as f64))
    }

    /// A row for each subject that each search listed.
    pub fn table(&self, name: impl Into<String>, caption: impl Into<String>) -> Table {
        let mut table = Table::new(name, caption, ["probe", "place", "subject", "genuine", "merit", "score"]);
        for search in &self.searches {
            for (place, Listed { subject, merit, score }) in (1usize..).zip(&search.listed) {
                let (genuine, [merit, score]) =
                    (usize::from(*subject == search.finger), [merit, score].map(|&x| f64::from(x)));
                let [probe, subject] = [&search.probe, subject].map(|name| Value::from(name.as_str()));
                table.row([probe, place.into(), subject, genuine.into(), merit.into(), score.into()]);
            }
        }
        table
    }

    /// In percent, at each rank up to the gallery's size.
    fn hit_rates(&self) -> Vec<(usize, f64)> {
        let ranks: Vec<_> = self.searches.iter().map(Ranking::rank).collect();
        let within = |rank| rates::share(ranks.iter().map(|found| found.is_some_and(|found| found <= rank)));
        rates::spaced(self.subjects).map(|rank| (rank, 100.0 * within(rank))).collect()
    }
}

/// Hit rate against penetration, the rank curve, the DET curve and FNIR against FPIR, with a line for each method.
/// The plots' names start with `name`.
pub fn curves(name: &str, methods: &[(String, Rankings)]) -> [Plot; 4] {
    let hits = || Axis::linear("Hit rate, %").to(100.0);
    let plot = |suffix: &str, title: &str, x, y| Plot::new(format!("{name}-{suffix}"), title, x, y);
    let mut penetration = plot(
        "penetration",
        "Hit rate against penetration",
        Axis::linear("Gallery examined, %").from(0.0).to(100.0),
        hits(),
    );
    let mut rank = plot("rank", "Rank curve", Axis::log("Rank"), hits());
    let mut det = plot("det", "DET curve", Axis::log("FMR, %"), Axis::log("FNMR, %"));
    let mut fnir = plot("fnir", "FNIR against FPIR", Axis::log("FPIR, %"), Axis::linear("FNIR, %").from(0.0));
    for (label, rankings) in methods {
        let (hit_rates, subjects) = (rankings.hit_rates(), rankings.subjects as f64);
        penetration =
            penetration.line(label, hit_rates.iter().map(|&(rank, hits)| (100.0 * rank as f64 / subjects, hits)));
        rank = rank.line(label, hit_rates.iter().map(|&(rank, hits)| (rank as f64, hits)));
        det = det.line(label, rankings.comparisons().curve());
        fnir = fnir.line(label, rankings.identifications().curve());
    }
    [penetration, rank, det, fnir]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_an_absence_and_a_wrong_match_all_count_against_the_method() {
        let search = |scores: &[(&str, f32)], matched: Option<&str>| Ranking {
            finger: "mate".into(),
            listed: scores.iter().map(|&(name, score)| Listed { subject: name.into(), merit: score, score }).collect(),
            matched: matched.map(String::from),
            ..Ranking::default()
        };
        let searches = vec![
            search(&[("mate", 90.0), ("other", 5.0)], Some("mate")),
            search(&[("mate", 7.0), ("other", 7.0)], None),
            search(&[("other", 80.0)], Some("other")),
            search(&[], None),
        ];
        let rankings = Rankings { subjects: 3, searches };
        assert_eq!((rankings.rank1_miss(), rankings.hit_rate(3), rankings.default_miss()), (0.75, 0.5, 0.75));
        assert_eq!((rankings.false_matches(), rankings.comparisons().counts()), (1, [4, 8]));
        assert_eq!(rankings.identifications().missed_at(0.25), 0.75);
    }
}

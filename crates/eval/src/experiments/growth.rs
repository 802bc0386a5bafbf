//! How time, memory and misses change as one gallery grows, and what more or less effort buys.

use std::{collections::BTreeSet, time::Instant};

use ridgetree::{Gallery, Print};
use ridgetree_matcher::fit::mirrored;

use crate::{
    Lab, Result, crowd,
    lab::Probe,
    rankings::Rankings,
    report::{Axis, Plot, Section, Table, Value},
};

/// The searches of one gallery at one effort.
struct Round {
    mated: Rankings,
    unmated: Rankings,
}

/// What was measured at one size.
struct Stop {
    strangers: usize,
    round: Round,
    enrolled_a_second: f64,
    bytes_a_print: usize,
    resident_mb: f64,
}

pub fn run(lab: &Lab) -> Result<Section> {
    let (probes, sizes) = (lab.probes()?, BTreeSet::from_iter(lab.options.sizes.iter().copied()));
    let mirrors: Vec<_> =
        probes.iter().map(|probe| Print::from_template(mirrored(probe.print?.template())).ok()).collect();
    let mirrors = Probe::with_prints(&probes, &mirrors);
    let round = |task: String, gallery: &Gallery, effort| -> Result<Round> {
        let mated = lab.time(&format!("{task}, enrolled fingers"), gallery, &probes, effort)?;
        Ok(Round { mated, unmated: lab.time(&format!("{task}, unknown fingers"), gallery, &mirrors, effort)? })
    };
    let efforts_at = sizes.range(..=lab.options.efforts_at).next_back().or(sizes.first()).copied();

    let (scratch, mut stops, mut efforts) = (lab.gallery(lab.enrolled().flatten())?, Vec::<Stop>::new(), Vec::new());
    // An effort out of range is refused now, and not after the strangers are made.
    for &effort in &lab.options.efforts {
        lab.time("growth", &scratch.open()?, &probes[..1], effort)?;
    }
    for strangers in sizes {
        let (added, start) = (stops.last().map_or(0, |stop| stop.strangers)..strangers, Instant::now());
        lab.enroll_strangers(&scratch.open()?, added.clone())?;
        let enrolled_a_second = added.len() as f64 / start.elapsed().as_secs_f64();

        let (idle_mb, gallery) = (resident_mb(), scratch.open()?);
        let usual = round(format!("growth, {strangers} strangers"), &gallery, 1.0)?;
        let (resident_mb, bytes_a_print) = (resident_mb() - idle_mb, crowd::bytes_a_print(&gallery)?);
        stops.push(Stop { strangers, round: usual, enrolled_a_second, bytes_a_print, resident_mb });
        for &effort in lab.options.efforts.iter().filter(|_| Some(strangers) == efforts_at) {
            efforts.push((effort, round(format!("growth, effort {effort}"), &gallery, effort)?));
        }
    }

    let mut section = Section::new("As the gallery grows");
    section.text(format!(
        "One gallery holds {} fingers and ever more synthetic strangers. At each size, {} probes are searched for, one at a \
         time on one thread. So are their mirror images, which stand for unknown fingers: their searches cannot stop \
         early, and any match is false. Memory is what those searches added to the process's resident size, which is \
         mostly the index pages that they touched. The enrolment rate includes making the strangers.",
        lab.enrolled().count(),
        probes.len()
    ));
    by_size(&mut section, &stops);
    if let Some(strangers) = efforts_at.filter(|_| !efforts.is_empty()) {
        efforts.sort_by(|a, b| a.0.total_cmp(&b.0));
        by_effort(&mut section, strangers, &efforts);
    }
    Ok(section)
}

impl Round {
    const COLUMNS: [&str; 8] = [
        "Rank-1 miss, %",
        "Default miss, %",
        "False matches",
        "Enrolled: mean, ms",
        "Enrolled: p99, ms",
        "Unknown: mean, ms",
        "Unknown: p99, ms",
        "Unknown: processor, ms",
    ];

    fn values(&self) -> impl Iterator<Item = Value> {
        let Self { mated, unmated } = self;
        let false_matches = unmated.searches.iter().filter(|search| search.matched.is_some()).count();
        let times = [mated.mean_ms(), mated.p99_ms(), unmated.mean_ms(), unmated.p99_ms(), unmated.cpu_ms()];
        let misses = [mated.rank1_miss(), mated.default_miss()].map(Value::percent);
        misses.into_iter().chain([false_matches.into()]).chain(times.map(Value::from))
    }
}

fn by_size(section: &mut Section, stops: &[Stop]) {
    let columns =
        ["Strangers"].into_iter().chain(Round::COLUMNS).chain(["Memory, MB", "Bytes a print", "Enrolled a second"]);
    let mut table = Table::new("growth", "By size", columns);
    for Stop { strangers, round, enrolled_a_second, bytes_a_print, resident_mb } in stops {
        let costs = [Value::Number(*resident_mb, 1), (*bytes_a_print).into(), Value::Number(*enrolled_a_second, 0)];
        table.row([(*strangers).into()].into_iter().chain(round.values()).chain(costs));
        section.figure(format!("growth.rank1_miss_{strangers}"), Value::percent(round.mated.rank1_miss()));
        section.figure(format!("growth.default_miss_{strangers}"), Value::percent(round.mated.default_miss()));
        section.figure(format!("growth.unmated_search_ms_{strangers}"), round.unmated.mean_ms());
    }
    section.table(table);

    let plot = |name: &str, title: &str, y| Plot::new(name, title, Axis::log("Synthetic strangers"), y);
    let line = |value: fn(&Stop) -> f64| stops.iter().map(move |stop| (stop.strangers as f64, value(stop)));
    section.plot(
        plot("growth-time", "Search time on one thread", Axis::linear("Milliseconds").from(0.0))
            .line("Unknown finger, mean", line(|stop| stop.round.unmated.mean_ms()))
            .line("Unknown finger, p99", line(|stop| stop.round.unmated.p99_ms()))
            .line("Enrolled finger, mean", line(|stop| stop.round.mated.mean_ms()))
            .line("Enrolled finger, p99", line(|stop| stop.round.mated.p99_ms())),
    );
    section.plot(
        plot("growth-misses", "Misses", Axis::linear("Searches, %").from(0.0))
            .line("Right finger not first", line(|stop| 100.0 * stop.round.mated.rank1_miss()))
            .line("Not matched by default", line(|stop| 100.0 * stop.round.mated.default_miss())),
    );
    section.plot(
        plot("growth-memory", "Memory and disk", Axis::log("Megabytes"))
            .line("Resident after the searches", line(|stop| stop.resident_mb))
            .line(
                "Store and index on disk",
                line(|stop| (stop.bytes_a_print * stop.round.mated.subjects) as f64 / 1e6),
            ),
    );
    section.plot(
        plot("growth-bytes", "Size of a print", Axis::linear("Bytes").from(0.0))
            .line("Store and index", line(|stop| stop.bytes_a_print as f64)),
    );
}

fn by_effort(section: &mut Section, strangers: usize, efforts: &[(f32, Round)]) {
    let title = format!("By effort, among {strangers} strangers");
    let mut table = Table::new("effort", &title, ["Effort"].into_iter().chain(Round::COLUMNS));
    efforts.iter().for_each(|(effort, round)| table.row([f64::from(*effort).into()].into_iter().chain(round.values())));
    section.table(table);

    let line = |miss: fn(&Rankings) -> f64| {
        efforts.iter().map(move |(_, round)| (round.unmated.mean_ms(), 100.0 * miss(&round.mated)))
    };
    let (time, misses) = (Axis::log("Mean search for an unknown finger, ms"), Axis::linear("Misses, %").from(0.0));
    section.plot(
        Plot::new("effort-misses", title, time, misses)
            .line("Right finger not first", line(Rankings::rank1_miss))
            .line("Not matched by default", line(Rankings::default_miss)),
    );
}

fn resident_mb() -> f64 {
    memory_stats::memory_stats().map_or(f64::NAN, |stats| stats.physical_mem as f64 / 1e6)
}

#[cfg(test)]
mod tests {
    use ridgetree::compare;
    use ridgetree_synth::SyntheticFinger;

    use super::*;

    #[test]
    fn a_mirror_image_is_a_sound_print_of_another_finger() {
        let [first, second] = [0, 1].map(|impression| SyntheticFinger::new(1, 2).template(impression));
        assert_eq!(mirrored(&mirrored(&first)), first);
        assert!(compare(&mirrored(&first), &mirrored(&second)) > 0.9 * compare(&first, &second));
        assert!(compare(&first, &second) > 60.0 && compare(&first, &mirrored(&second)) < 40.0);
    }
}

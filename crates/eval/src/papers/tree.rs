//! The 2010 paper's experiments on real prints: Figs. 14 to 16 and Tables I to III, and its proposed extensions.

use std::collections::BTreeMap;

use ridgetree_index::paths::{PathParameters, PathTree, Search};

use super::{
    ENROLLED, assumptions,
    poll::{self, OUTCOMES, Probe, outcomes},
    usable_sets,
};
use crate::{
    Lab, PrintSet, Result, Sample,
    rankings::{Ranking, Rankings},
    rates,
    report::{Axis, Plot, Section, Table, Value},
};

/// The paper's values of N, and its probes for each finger.
const DEPTHS: [usize; 4] = [5, 6, 7, 8];
const PROBES: usize = 5;

pub const MODES: [(&str, Search); 2] = [("single", Search::SINGLE), ("multiple", Search::MULTIPLE)];

const ASSUMED: &[[&str; 2]] = &[
    ["The minutiae", "ridgetree's, at 500 dpi. The paper says 300 dpi of images that are 500; its 30 px is kept"],
    ["Which 3 impressions are enrolled", "The first 3; the next 5 are probes"],
    ["The vertical", "The step from the root to its nearest neighbour, which is not itself binned"],
    ["Where the angle bins start", "At 0 degrees"],
    ["The tie-break by orientation", "The neighbour whose direction differs less from the current minutia's"],
    ["From leaves to an answer", "Each root votes once for each print that it reaches; a finger has its prints' votes"],
    ["A tie for the most votes", "Counts as wrong"],
    ["N in Tables I and II", "6"],
    ["Combining several probes", "Their votes add up; the figures are means over every choice of that many probes"],
    ["The rows of Table III", "Each set in each mode. The paper's last row repeats FVC2002, presumably for FVC2004"],
];

/// One set's searches in one mode, at each of [`DEPTHS`].
struct Sweep<'a> {
    set: &'a str,
    mode: &'static str,
    depths: Vec<Rankings>,
}

impl Sweep<'_> {
    fn labels(&self) -> impl Iterator<Item = Value> {
        [self.set.into(), self.mode.into()].into_iter()
    }

    fn at_published_depth(&self) -> &Rankings {
        &self.depths[PathParameters::published().minutiae - DEPTHS[0]]
    }
}

pub fn run(lab: &Lab) -> Result<Section> {
    let mut section = Section::new("Minutiae tree (2010): real prints");
    section.text(format!(
        "Each set is a gallery of its own, with {ENROLLED} impressions of each finger enrolled and up to {PROBES} \
         searched for. The paper used the 100 fingers of FVC2002 DB1 and of FVC2004 DB1. A path of N minutiae has N - 2 \
         levels."
    ));
    let sets = usable_sets(lab, &mut section);
    lab.progress.begin("minutiae tree", sets.len() * MODES.len());
    let mut sweeps = Vec::new();
    for (set, (mode, search)) in sets.iter().flat_map(|set| MODES.map(|mode| (set, mode))) {
        let at = |minutiae| searches(set, PathParameters { minutiae, search, ..PathParameters::published() });
        sweeps.push(Sweep { set: &set.name, mode, depths: DEPTHS.into_iter().map(at).collect::<Result<_>>()? });
        lab.progress.advance(1);
    }
    if !sets.is_empty() {
        by_depth(&mut section, &sweeps);
        section.table(by_probes(&sweeps));
        section.table(times(&sweeps));
        extensions(lab, &mut section, &sets)?;
    }
    for (mode, _) in MODES {
        let all = poll::joined(sweeps.iter().filter(|sweep| sweep.mode == mode).map(Sweep::at_published_depth));
        section.data(all.table(format!("tree-rankings-{mode}"), format!("The votes at N = 6, {mode}:")));
    }
    section.table(assumptions("tree", ASSUMED));
    Ok(section)
}

fn searches(set: &PrintSet, parameters: PathParameters) -> Result<Rankings> {
    let (tree, fingers) = (PathTree::new(parameters)?, set.fingers().collect::<Vec<_>>());
    let segment = poll::enroll(&tree, fingers.iter().map(|own| own.iter().take(ENROLLED).filter_map(Sample::template)));
    let probes = fingers.iter().enumerate().flat_map(|(finger, own)| {
        let probe = move |sample| Probe { name: Sample::name(sample), finger, template: Sample::template(sample) };
        own.iter().skip(ENROLLED).take(PROBES).map(probe)
    });
    poll::search(&tree, &segment, &probes.collect::<Vec<_>>(), fingers.len(), |finger| {
        fingers[finger][0].finger.clone()
    })
}

fn heading(columns: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    ["Set".to_owned(), "Paths".to_owned()].into_iter().chain(columns)
}

fn by_depth(section: &mut Section, sweeps: &[Sweep]) {
    let columns = DEPTHS.into_iter().flat_map(|depth| OUTCOMES.map(|outcome| format!("N={depth} {outcome}")));
    let mut table =
        Table::new("tree-depth", "Figs. 14 and 15: right, wrong and no match by depth, %", heading(columns));
    for sweep in sweeps {
        table.row(
            sweep.labels().chain(sweep.depths.iter().flat_map(outcomes).map(|share| Value::Number(100.0 * share, 1))),
        );
    }
    section.table(table);
    for (which, outcome) in OUTCOMES.into_iter().enumerate() {
        for (figure, (mode, _)) in (14..).zip(MODES) {
            let (name, title) = (format!("tree-depth-{mode}-{outcome}"), format!("Fig. {figure}, {mode}: {outcome}"));
            let blank = Plot::new(name, title, Axis::linear("N"), Axis::linear("Probes, %").from(0.0).to(100.0));
            section.plot(sweeps.iter().filter(|sweep| sweep.mode == mode).fold(blank, |plot, sweep| {
                let points = DEPTHS.iter().zip(&sweep.depths);
                plot.line(sweep.set, points.map(|(&depth, found)| (depth as f64, 100.0 * outcomes(found)[which])))
            }));
        }
    }
}

fn by_probes(sweeps: &[Sweep]) -> Table {
    let columns =
        ["Accuracy", "Matching rate"].map(|figure| (1..=PROBES).map(move |count| format!("{figure}, {count}")));
    let caption = "Tables I and II: by probes for each user. Accuracy is of the users who got any candidate, and the \
                   matching rate is their share";
    let mut table = Table::new("tree-probes", caption, heading(columns.into_iter().flatten()));
    for sweep in sweeps {
        let found: Vec<_> = (1..=PROBES).map(|count| outcomes(&combined(sweep.at_published_depth(), count))).collect();
        let accuracies = found.iter().map(|[right, wrong, _]| right / (right + wrong));
        table.row(sweep.labels().chain(accuracies.chain(found.iter().map(|[_, _, none]| 1.0 - none)).map(Value::from)));
    }
    table
}

/// One search for each choice of `count` of a finger's probes, with their votes added up.
fn combined(rankings: &Rankings, count: usize) -> Rankings {
    let mut searches = Vec::new();
    for own in rankings.searches.chunk_by(|a, b| a.finger == b.finger) {
        for choice in (0..1u32 << own.len()).filter(|choice| choice.count_ones() as usize == count) {
            let mut totals = BTreeMap::<&str, f32>::new();
            let chosen = own.iter().enumerate().filter(|(place, _)| choice >> place & 1 == 1);
            for listed in chosen.flat_map(|(_, search)| &search.listed) {
                *totals.entry(&listed.subject).or_default() += listed.merit;
            }
            let mut listed: Vec<_> = totals.into_iter().map(|(name, votes)| poll::voted(name.into(), votes)).collect();
            listed.sort_by(|a, b| b.merit.total_cmp(&a.merit));
            searches.push(Ranking { finger: own[0].finger.clone(), listed, ..Ranking::default() });
        }
    }
    Rankings { subjects: rankings.subjects, searches }
}

fn times(sweeps: &[Sweep]) -> Table {
    let columns = ["µs", "candidates"].map(|unit| DEPTHS.map(|depth| format!("N={depth}, {unit}")));
    let caption = "Table III and Fig. 16: processor time of a search, and the fingers that it returns";
    let mut table = Table::new("tree-times", caption, heading(columns.into_iter().flatten()));
    for sweep in sweeps {
        let times = sweep.depths.iter().map(|found| Value::Number(1e3 * found.cpu_ms(), 0));
        table.row(sweep.labels().chain(times).chain(sweep.depths.iter().map(|found| found.mean_listed().into())));
    }
    table
}

fn extensions(lab: &Lab, section: &mut Section, sets: &[&PrintSet]) -> Result<()> {
    let (published, ours) = (PathParameters::published, PathParameters::default());
    let variants = [
        ("published", published()),
        ("with backtracking", PathParameters { search: ours.search, ..published() }),
        ("with k-plets", PathParameters { kplet: ours.kplet, ..published() }),
        ("with the first step binned", PathParameters { first_step: true, ..published() }),
        ("with a pose check", PathParameters { pose_check: true, ..published() }),
        ("default", ours),
    ];
    let columns = ["Tree"].into_iter().chain(sets.iter().map(|set| &*set.name)).chain(["Share read", "ms"]);
    let caption =
        "The conclusion's extensions and ridgetree's, each alone; the default has all four. Right finger first, %";
    let (mut table, last) = (Table::new("tree-extensions", caption, columns), variants.len() - 1);
    lab.progress.begin("minutiae tree, extensions", variants.len());
    for (place, (label, parameters)) in variants.into_iter().enumerate() {
        let found = sets.iter().map(|set| searches(set, parameters.clone())).collect::<Result<Vec<_>>>()?;
        let [right, share, time] = [|found: &Rankings| found.hit_rate(1), Rankings::share_read, Rankings::cpu_ms]
            .map(|figure: fn(&Rankings) -> f64| rates::mean(found.iter().map(figure)));
        let rates = found.iter().map(|found| Value::Number(100.0 * found.hit_rate(1), 1));
        table.row([label.into()].into_iter().chain(rates).chain([Value::Number(share, 4), time.into()]));
        if place == 0 || place == last {
            section.figure(format!("tree.right_{label}"), Value::percent(right));
        }
        lab.progress.advance(1);
    }
    section.table(table);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probes_are_combined_in_every_choice() {
        let search = |votes: &[(&str, f32)]| Ranking {
            finger: "mate".into(),
            listed: votes.iter().map(|&(name, votes)| poll::voted(name.into(), votes)).collect(),
            ..Ranking::default()
        };
        let searches =
            vec![search(&[("mate", 3.0)]), search(&[("other", 2.0)]), search(&[]), search(&[("other", 1.0)])];
        let by = |count| outcomes(&combined(&Rankings { subjects: 2, searches: searches.clone() }, count));
        assert_eq!([by(1), by(2), by(4)], [[0.25, 0.5, 0.25], [0.5, 0.5, 0.0], [0.0, 1.0, 0.0]]);
    }
}

//! The 2010 paper's experiments on its own generator: Figs. 17 to 22.

use std::ops::Range;

use ridgetree_index::{
    MAX_PRINTS, Segment, SegmentBuilder,
    paths::{PathParameters, PathTree},
};
use ridgetree_synth::{Distortion, MinutiaeMaster};
use ridgetree_template::Template;

use super::{
    ENROLLED, assumptions,
    poll::{self, OUTCOMES, Probe, outcomes},
    tree::MODES,
};
use crate::{
    Error, Lab, Result,
    lab::cpu_ms,
    rankings::Rankings,
    report::{Axis, Plot, Section, Table, Value},
};

/// The paper searches for this many users, with this many samples each.
const PROBED_USERS: usize = 100;
const PROBES: usize = 5;

/// What one segment holds.
const MAX_USERS: usize = MAX_PRINTS / ENROLLED;

/// One distortion, and the strengths that it is tried at.
struct Sweep {
    name: &'static str,
    title: &'static str,
    axis: &'static str,
    strengths: &'static [f32],
    apply: fn(&mut Distortion, f32),
}

const SHARES: &[f32] = &[0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6];

const SWEEPS: [Sweep; 5] = [
    Sweep {
        name: "shift",
        title: "Fig. 19: shifted minutiae",
        axis: "Deviation, px",
        strengths: &[0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0],
        apply: |distortion, pixels| distortion.shift = pixels,
    },
    Sweep {
        name: "rotation",
        title: "Fig. 20: turned minutiae",
        axis: "Deviation, degrees",
        strengths: &[0.0, 2.0, 4.0, 8.0, 12.0, 16.0, 24.0, 32.0],
        apply: |distortion, degrees| distortion.rotation_degrees = degrees,
    },
    Sweep {
        name: "missing",
        title: "Fig. 21: missing minutiae",
        axis: "Largest share missing",
        strengths: SHARES,
        apply: |distortion, share| distortion.max_missing = share,
    },
    Sweep {
        name: "spurious",
        title: "Fig. 22: spurious minutiae",
        axis: "Largest share added",
        strengths: SHARES,
        apply: |distortion, share| distortion.max_spurious = share,
    },
    Sweep {
        name: "together",
        title: "All four together",
        axis: "Multiple of the defaults",
        strengths: &[0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0],
        apply: |Distortion { shift, rotation_degrees, max_missing, max_spurious, .. }, multiple| {
            [shift, rotation_degrees, max_missing, max_spurious].into_iter().for_each(|value| *value *= multiple);
        },
    },
];

/// Made-up users under one distortion.
#[derive(Clone, Copy)]
struct Population {
    seed: u64,
    distortion: Distortion,
}

impl Population {
    fn samples(self, user: usize, numbers: Range<usize>) -> Vec<Template> {
        let master = MinutiaeMaster::new(self.seed, user as u64);
        numbers.map(|number| master.sample(number as u32, &self.distortion)).collect()
    }

    /// Gives the processor time of the filing alone.
    fn enroll(self, builder: &mut SegmentBuilder, tree: &PathTree, users: Range<usize>) -> f64 {
        let enroll = |user| {
            let templates = self.samples(user, 0..ENROLLED);
            cpu_ms(|| poll::file(builder, tree, user, &templates)).1
        };
        users.map(enroll).sum()
    }

    /// The first users' searches, in each of [`MODES`].
    fn search(self, segment: &Segment, users: usize) -> Result<Vec<Rankings>> {
        let probed = 0..users.min(PROBED_USERS);
        let samples: Vec<_> = probed.map(|user| self.samples(user, ENROLLED..ENROLLED + PROBES)).collect();
        let probes = samples.iter().enumerate().flat_map(|(finger, own)| {
            own.iter().map(move |template| Probe { name: String::new(), finger, template: Some(template) })
        });
        let probes: Vec<_> = probes.collect();
        let search = |(_, search)| {
            let tree = PathTree::new(PathParameters { search, ..PathParameters::published() })?;
            poll::search(&tree, segment, &probes, users, |user| user.to_string())
        };
        MODES.into_iter().map(search).collect()
    }
}

pub fn run(lab: &Lab) -> Result<Section> {
    let mut section = Section::new("Minutiae tree (2010): synthetic templates");
    section.text(format!(
        "The paper's generator makes {ENROLLED} enrolled samples of each user, and {PROBES} probes of each of the first \
         {PROBED_USERS}. The tree has the published parameters. Its minutiae are uniformly random, so its users are far \
         easier to tell apart than real fingers are."
    ));
    let population = Population { seed: lab.options.seed, distortion: Distortion::default() };
    let tree = PathTree::new(PathParameters::published())?;
    by_size(lab, &mut section, &tree, population)?;
    by_distortion(lab, &mut section, &tree, population)?;

    let Distortion {
        max_turn_degrees,
        max_translation,
        max_stretch,
        shift,
        rotation_degrees,
        max_missing,
        max_spurious,
    } = population.distortion;
    let affine =
        format!("Up to {max_turn_degrees} degrees, {max_translation} px, and a stretch and shear of {max_stretch}");
    let defaults = format!(
        "Deviations of {shift} px and {rotation_degrees} degrees; shares of up to {max_missing} missing and \
         {max_spurious} spurious"
    );
    let assumed = [
        ["The master template", "30 to 50 minutiae, uniform in place and direction, on about 270 x 340 px"],
        ["The affine change", &affine],
        ["The default distortions", &defaults],
        ["\"Six levels deep\"", "N = 6, since the text calls N = 5 a 5-level tree"],
        ["The gallery of Figs. 19 to 22", "The 100 probed users"],
        ["The strengths in Figs. 19 to 22", "As plotted, with the other three distortions at their defaults"],
        ["Enrolment time", "Filing a template and its share of writing the segment, in memory"],
    ];
    section.table(assumptions("tree-synthetic", &assumed));
    Ok(section)
}

fn by_size(lab: &Lab, section: &mut Section, tree: &PathTree, population: Population) -> Result<()> {
    let mut sizes = lab.options.users.clone();
    sizes.sort_unstable();
    sizes.dedup();
    let most = sizes.last().copied().unwrap_or(0);
    if most > MAX_USERS {
        return Err(Error::TooManyUsers(MAX_USERS));
    }
    lab.progress.begin("minutiae tree, users", most);
    let (mut builder, mut enrolled, mut rows) = (SegmentBuilder::new(tree), 0, Vec::new());
    for users in sizes {
        let filing_ms = population.enroll(&mut builder, tree, enrolled..users);
        let (segment, writing_ms) = cpu_ms(|| builder.build());
        let enrol_ms = (filing_ms / (users - enrolled) as f64 + writing_ms / users as f64) / ENROLLED as f64;
        rows.push((users, 1e3 * enrol_ms, population.search(&segment, users)?));
        lab.progress.advance(users - std::mem::replace(&mut enrolled, users));
    }

    let columns = ["Users", "Paths", "Right, %", "Wrong, %", "None, %", "Right one returned, %", "Candidates"];
    let columns = columns.into_iter().chain(["Search, µs", "Enrolment, µs"]);
    let mut table = Table::new("tree-size", "Figs. 17 and 18: by the number of users", columns);
    for (which, (mode, _)) in MODES.into_iter().enumerate() {
        for (users, enrol_us, found) in &rows {
            let found = &found[which];
            let shares = outcomes(found).into_iter().chain([found.hit_rate(usize::MAX)]).map(Value::percent);
            let rest =
                [found.mean_listed().into(), Value::Number(1e3 * found.cpu_ms(), 0), Value::Number(*enrol_us, 1)];
            table.row([(*users).into(), mode.into()].into_iter().chain(shares).chain(rest));
            if *users == most {
                section.figure(format!("tree.synthetic_right_{mode}_{users}"), Value::percent(found.hit_rate(1)));
            }
        }
    }
    section.table(table);

    let plot = |name: &str, title: &str, y: Axis, figure: fn(&Rankings) -> f64| {
        let blank = Plot::new(format!("tree-size-{name}"), title, Axis::log("Users"), y);
        MODES.iter().enumerate().fold(blank, |plot, (which, (mode, _))| {
            plot.line(*mode, rows.iter().map(|(users, _, found)| (*users as f64, figure(&found[which]))))
        })
    };
    let (percent, time) =
        (Axis::linear("Probes, %").from(0.0).to(100.0), || Axis::linear("Processor time, µs").from(0.0));
    section.plot(plot("right", "Fig. 17: right finger first", percent, |found| 100.0 * found.hit_rate(1)));
    section.plot(plot(
        "candidates",
        "Fig. 17: candidates returned",
        Axis::linear("Users").from(0.0),
        Rankings::mean_listed,
    ));
    section.plot(plot("search", "Fig. 18: time of a search", time(), |found| 1e3 * found.cpu_ms()));
    let enrolment = Plot::new("tree-size-enrolment", "Time to enrol a template", Axis::log("Users"), time());
    section.plot(enrolment.line("enrolment", rows.iter().map(|(users, enrol_us, _)| (*users as f64, *enrol_us))));
    Ok(())
}

fn by_distortion(lab: &Lab, section: &mut Section, tree: &PathTree, usual: Population) -> Result<()> {
    section.text("Each distortion grows alone, and then all four together. Enrolled samples and probes both have it.");
    lab.progress.begin("minutiae tree, distortions", SWEEPS.len());
    for Sweep { name, title, axis, strengths, apply } in SWEEPS {
        let at = |&strength: &f32| {
            let (mut population, mut builder) = (usual, SegmentBuilder::new(tree));
            apply(&mut population.distortion, strength);
            population.enroll(&mut builder, tree, 0..PROBED_USERS);
            population.search(&builder.build(), PROBED_USERS)
        };
        let found = strengths.iter().map(at).collect::<Result<Vec<_>>>()?;
        let percent = Axis::linear("Probes, %").from(0.0).to(100.0);
        let mut plot = Plot::new(format!("tree-{name}"), title, Axis::linear(axis), percent);
        for (which, (mode, _)) in MODES.into_iter().enumerate() {
            for (place, outcome) in OUTCOMES.into_iter().enumerate() {
                let shares = found.iter().map(|found| 100.0 * outcomes(&found[which])[place]);
                plot = plot.line(format!("{mode}, {outcome}"), strengths.iter().map(|&it| f64::from(it)).zip(shares));
            }
        }
        section.plot(plot);
        lab.progress.advance(1);
    }
    Ok(())
}

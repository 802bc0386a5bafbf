//! Whether strangers pass a score as seldom as it says, for each kind of print that might break that.

use rayon::prelude::*;
use ridgetree::{Image, Template, extract};
use ridgetree_matcher::{
    Prepared, compare,
    fit::{bare, mirrored},
};

use crate::{
    Lab, Result, Sample, pictures,
    rates::{self, Passing},
    report::{Axis, Plot, Section, Table, Value},
    wolves,
};

/// The scores whose rates are listed.
const LEVELS: [u8; 4] = [20, 30, 40, 50];

/// A rate can be told where the score promises at least this many pairs.
const ENOUGH: f64 = 10.0;

/// Poor and dense prints are this share of all.
const EXTREME: f64 = 0.2;

/// The side of a tiny print in pixels.
const TINY: usize = 96;

/// The shares of its contrast that a ghost print keeps.
const GHOSTS: [f32; 2] = [0.15, 0.3];

const SYNTHETIC: usize = 200;

struct Known<'a> {
    sample: &'a Sample,
    set: usize,
    template: &'a Template,
}

/// Each print in some form, where it has one.
type Forms = Vec<Option<Prepared>>;

/// Two prints of different fingers, and their score.
type Scored<'a> = (&'a Known<'a>, &'a Known<'a>, f32);

type Groups = Vec<(String, Passing)>;

pub fn run(lab: &Lab) -> Result<Section> {
    let samples = lab.dataset.sets.iter().enumerate().flat_map(|(set, all)| all.samples.iter().map(move |s| (set, s)));
    let known = |(set, sample)| Some(Known { sample, set, template: Sample::template(sample)? });
    let prints: Vec<_> = samples.filter_map(known).collect();
    let whole = forms(&prints, |print| Some(print.template.clone()));
    let pairs = strangers(lab, "all pairs", &prints, [&whole, &whole], false);

    let mut section = Section::new("Calibration");
    section.text(format!(
        "A score of 30 promises that one pair of strangers in 1,000 reaches it. The tables give how many times as often \
         they do, where at least {ENOUGH} pairs are promised. Unless a row says otherwise, both prints are of one set."
    ));
    let parts = [
        ("sets", "Each set", sets(lab, &pairs)),
        ("kinds", "Kinds of print", kinds(&prints, &pairs)),
        ("changed", "Changed prints", changed(lab, &prints, &whole)),
        ("made", "Made-up templates against every print", made_up(lab, &whole)),
    ];
    for (name, title, groups) in parts {
        report(&mut section, name, title, &groups);
    }
    Ok(section)
}

fn group<'a>(name: &str, pairs: &[Scored<'a>], belongs: impl Fn(&Known, &Known) -> bool) -> (String, Passing) {
    (name.to_owned(), pairs.iter().filter(|(a, b, _)| belongs(a, b)).map(|pair| pair.2).collect())
}

fn sets(lab: &Lab, pairs: &[Scored]) -> Groups {
    let each = lab
        .dataset
        .sets
        .iter()
        .enumerate()
        .map(|(set, all)| group(&all.name, pairs, |a, b| [a.set, b.set] == [set; 2]));
    each.chain([group("All pairs, of any two sets too", pairs, |_, _| true)]).collect()
}

fn kinds(prints: &[Known], pairs: &[Scored]) -> Groups {
    let (quality, count) =
        (|p: &Known| f64::from(p.template.quality()), |p: &Known| p.template.minutiae().len() as f64);
    let poor = rates::quantile(prints.iter().map(quality), EXTREME);
    let dense = rates::quantile(prints.iter().map(count), 1.0 - EXTREME);
    let within =
        |name, belongs: &dyn Fn(&Known, &Known) -> bool| group(name, pairs, |a, b| a.set == b.set && belongs(a, b));
    let kin = |a: &Known, b: &Known, part: usize| {
        a.sample.person_and_position().zip(b.sample.person_and_position()).is_some_and(|(a, b)| a[part] == b[part])
    };
    vec![
        within("Whole prints", &|_, _| true),
        within("Poor prints", &|a, b| quality(a).max(quality(b)) <= poor),
        within("Dense prints", &|a, b| count(a).min(count(b)) >= dense),
        within("Two fingers of one person", &|a, b| kin(a, b, 0)),
        within("One position of two people", &|a, b| kin(a, b, 1)),
    ]
}

fn changed(lab: &Lab, prints: &[Known], whole: &Forms) -> Groups {
    let measure = |name: &str, sides: [&Forms; 2]| group(name, &strangers(lab, name, prints, sides, true), |_, _| true);
    let mirrors = forms(prints, |print| Some(mirrored(print.template)));
    let bare = forms(prints, |print| Some(bare(print.template)));
    let tiny = forms(prints, |print| retaken(print, |image| pictures::square(image, pictures::middle(image), TINY)));
    let mut groups = vec![
        measure("One mirrored", [whole, &mirrors]),
        measure("One with minutiae only", [whole, &bare]),
        measure("Both with minutiae only", [&bare, &bare]),
        measure("One tiny", [whole, &tiny]),
        measure("Both tiny", [&tiny, &tiny]),
    ];
    // Each set's first finger leaves the ghost, so it is no stranger to any of the others.
    let firsts: Vec<_> =
        lab.dataset.sets.iter().map(|set| (&set.samples[0].finger, set.samples[0].image().ok())).collect();
    for strength in GHOSTS {
        let dirty = forms(prints, |print| {
            let ghost = firsts[print.set].1.as_ref().filter(|_| *firsts[print.set].0 != print.sample.finger)?;
            retaken(print, |image| pictures::with_ghost(image, ghost, strength))
        });
        groups.push(measure(&format!("One ghost print under both, at {:.0}%", 100.0 * strength), [&dirty, &dirty]));
    }
    groups
}

fn made_up(lab: &Lab, whole: &Forms) -> Groups {
    let mut kinds = wolves::all(lab.options.seed);
    kinds.push(("All those with minutiae only", kinds.iter().flat_map(|(_, wolves)| wolves).map(bare).collect()));
    kinds.push(("Synthetic fingers", (0..SYNTHETIC).into_par_iter().map(|number| lab.stranger(number)).collect()));
    let against_all = |template: &Template| {
        let made = Prepared::new(template);
        whole.iter().flatten().map(move |print| compare(&made, print))
    };
    let measure = |(name, templates): (&str, Vec<Template>)| {
        (name.to_owned(), templates.par_iter().flat_map_iter(against_all).collect::<Vec<_>>().into_iter().collect())
    };
    kinds.into_iter().map(measure).collect()
}

fn forms(prints: &[Known], form: impl Fn(&Known) -> Option<Template> + Sync) -> Forms {
    prints.par_iter().map(|print| Some(Prepared::new(&form(print)?))).collect()
}

fn retaken(print: &Known, change: impl Fn(&Image) -> Option<Image>) -> Option<Template> {
    extract(&change(&print.sample.image().ok()?)?).ok()
}

/// Every two prints of different fingers, the later in its first form and the earlier in its second.
fn strangers<'a>(
    lab: &Lab,
    task: &str,
    prints: &'a [Known],
    [first, second]: [&Forms; 2],
    one_set: bool,
) -> Vec<Scored<'a>> {
    lab.progress.begin(task, prints.len());
    let with_earlier = |(later, a): (usize, &'a Known)| {
        lab.progress.advance(1);
        let others = prints[..later].iter().zip(second);
        let others = others.filter(move |(b, _)| a.sample.finger != b.sample.finger && (!one_set || a.set == b.set));
        others.filter_map(move |(b, form)| Some((a, b, compare(first[later].as_ref()?, form.as_ref()?))))
    };
    prints.par_iter().enumerate().flat_map_iter(with_earlier).collect()
}

fn report(section: &mut Section, name: &str, title: &str, groups: &Groups) {
    let name = format!("calibration-{name}");
    let columns =
        ["Strangers".to_owned(), "Pairs".to_owned()].into_iter().chain(LEVELS.map(|level| format!("At {level}")));
    let mut table = Table::new(&name, title, columns.chain(["Highest score".to_owned()]));
    let mut plot =
        Plot::new(format!("{name}-rates"), title, Axis::linear("Score"), Axis::log("Pairs in a million that reach it"));
    let mut worst = f64::NAN;
    for (label, passing) in groups.iter().filter(|(_, passing)| passing.count() > 0) {
        let ratios = LEVELS.map(|level| passing.over_promise(level, ENOUGH));
        worst = ratios.into_iter().fold(worst, f64::max);
        let row = [label.as_str().into(), passing.count().into()].into_iter().chain(ratios.map(Value::from));
        table.row(row.chain([usize::from(passing.highest()).into()]));
        let levels = 0..=passing.highest().min(80);
        plot = plot.line(label, levels.map(|level| (f64::from(level), 1e6 * passing.rate(level))));
    }
    section.table(table);
    section.plot(plot.line("As promised", [(0.0, 1e6), (60.0, 1.0)]));
    section.figure(name.replace('-', ".worst_"), Value::from(worst));
}

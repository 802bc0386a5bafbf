//! The default index on made-up fingers.

use ridgetree_index::{
    Entries, Scheme, Segment, SegmentBuilder,
    tree::{Budget, Tree, search},
};
use ridgetree_synth::SyntheticFinger;
use ridgetree_template::{Minutia, MinutiaKind, Template};

const BUDGET: Budget = Budget { leaves: 4000, postings: 8000, hits: 1000, checks: 50, candidates: 3 };

fn impression(finger: u64, number: u64) -> Template {
    SyntheticFinger::new(5, finger).template(number as _)
}

fn segment(prints: impl Iterator<Item = (u64, Template)>) -> Segment {
    let (mut builder, mut entries) = (SegmentBuilder::new(&Tree), Entries::default());
    for (id, template) in prints {
        entries.clear();
        Tree.file(&template, &mut entries);
        builder.add(id, &entries);
    }
    builder.build()
}

#[test]
fn mates_come_first_within_the_budget_however_the_prints_are_split() {
    let of = |fingers: std::ops::Range<u64>| segment(fingers.map(|finger| (finger, impression(finger, 0))));
    let (whole, parts) = (of(0..600), [of(0..30), of(30..600)]);
    for segments in [&[&whole][..], &parts.each_ref()] {
        let found = (0..60).filter(|&finger| {
            let shortlist = search(segments, &impression(finger, 1), BUDGET).unwrap();
            assert!(shortlist.postings_read <= BUDGET.postings && shortlist.candidates.len() <= BUDGET.candidates);
            shortlist.candidates.first().is_some_and(|best| best.print_id == finger)
        });
        let found = found.count();
        assert!(found >= 56, "{found} of 60 mates came first");
    }
}

#[test]
fn a_turned_copy_without_ridges_is_paired_minutia_for_minutia() {
    let enrolled = impression(7, 0);
    let turn = |m: &Minutia| Minutia { x: 3000 - m.y, y: m.x + 2000, direction: m.direction.wrapping_add(64), ..*m };
    let probe = Template::new([4000; 2], Template::FOREIGN, enrolled.minutiae().iter().map(turn).collect(), None);
    let index = segment((0..20).map(|finger| (finger, impression(finger, 0))));
    let best = search(&[&index], &probe, BUDGET).unwrap().candidates[0];
    assert_eq!((best.print_id, probe.minutiae()[best.pair[0]]), (7, turn(&enrolled.minutiae()[best.pair[1]])));
}

#[test]
fn degenerate_templates_are_filed_and_searched_for() {
    let spread = |count: u32, step: u32| {
        let at = |index: u32| {
            Minutia::new(
                (index * step % 65536) as f32,
                (index * index * step % 65536) as f32,
                index as f32,
                1.0,
                MinutiaKind::Other,
            )
        };
        Template::new([u16::MAX; 2], Template::FOREIGN, (0..count).map(at).collect(), None)
    };
    let templates: Vec<_> =
        [0, 1, 2, 3, 255].iter().flat_map(|&count| [0, 1, 9, 257].map(|step| spread(count, step))).collect();
    let index = segment((0..).zip(templates.iter().cloned()));
    for template in &templates {
        let shortlist = search(&[&index], template, BUDGET).unwrap();
        assert!(shortlist.candidates.iter().all(|found| found.merit.is_finite()));
        assert!(template.minutiae().len() >= 3 || shortlist.candidates.is_empty());
        assert!(search(&[], template, BUDGET).unwrap().candidates.is_empty());
    }
}

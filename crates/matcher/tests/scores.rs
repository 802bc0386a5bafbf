//! The matcher on made-up fingers.

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use ridgetree_matcher::{Layout, Prepared, compare, estimate, paired_minutiae};
use ridgetree_synth::SyntheticFinger;
use ridgetree_template::{Cell, Minutia, MinutiaKind, RidgeGrid, Template};

fn impression(finger: u64, number: u64) -> Template {
    SyntheticFinger::new(11, finger).template(number as _)
}

fn score(a: &Template, b: &Template) -> f32 {
    compare(&Prepared::new(a), &Prepared::new(b))
}

/// Its minutiae alone, turned by so many radians.
fn bare(template: &Template, radians: f32) -> Template {
    let (sin, cos) = radians.sin_cos();
    let turned = |m: &Minutia| {
        let (x, y) = (f32::from(m.x), f32::from(m.y));
        Minutia::new(900.0 + cos * x - sin * y, 900.0 + sin * x + cos * y, m.radians() + radians, 0.5, m.kind)
    };
    Template::new([1800; 2], Template::FOREIGN, template.minutiae().iter().map(turned).collect(), None)
}

#[test]
fn mates_score_high_and_strangers_low_at_any_rotation() {
    let (mut missed, mut passed) = ([0; 2], [0; 2]);
    for finger in 0..40 {
        let (enrolled, mate, stranger) = (impression(finger, 0), impression(finger, 1), impression(finger + 100, 1));
        let turn = finger as f32;
        for (kind, (mate, stranger)) in
            [(bare(&mate, turn), bare(&stranger, turn)), (mate, stranger)].iter().enumerate()
        {
            missed[kind] += usize::from(score(&enrolled, mate) < 40.0);
            passed[kind] += usize::from(score(&enrolled, stranger) >= 40.0);
        }
    }
    assert!(missed[0] <= 4 && missed[1] <= 2, "{missed:?} of 40 mates missed");
    assert_eq!(passed, [0, 0]);
}

#[test]
fn an_estimate_from_a_true_pair_is_near_the_score() {
    let (a, b) = (impression(1, 0), impression(1, 1));
    let pairs = paired_minutiae(&Prepared::new(&a), &Prepared::new(&b));
    let estimate = |pair| estimate(&Layout::new(&a), &Layout::new(&b), pair);
    assert!((estimate(pairs[1]) / score(&a, &b) - 1.0).abs() < 0.2);
    assert_eq!(estimate([255, 0]), 0.0);
}

/// The cells within 60 pixels of a point, and no minutiae.
fn patch(template: &Template, [x, y]: [usize; 2]) -> Template {
    let grid = template.ridges().unwrap();
    let side = 120 / usize::from(grid.spacing());
    let place = |centre: usize, cell: usize| (centre - 60 + cell * usize::from(grid.spacing())) as f32;
    let cells: Vec<_> = (0..side * side).map(|at| grid.at(place(x, at % side), place(y, at / side))).collect();
    Template::new([120; 2], 1, Vec::new(), RidgeGrid::new([0; 2], grid.spacing(), side, &cells))
}

#[test]
fn a_patch_without_minutiae_is_aligned_by_its_flow() {
    let found = (0..10).filter(|&finger| {
        let probe = impression(finger, 1);
        let patch = patch(&probe, probe.size().map(|side| usize::from(side) / 2));
        score(&patch, &impression(finger, 0)) > score(&patch, &impression(finger + 100, 0)) + 15.0
    });
    assert!(found.count() >= 8);
}

#[test]
fn dirt_that_stays_in_place_makes_no_match() {
    let dirt = impression(7, 0);
    let soiled = |finger, shift: u16| {
        let moved = |m: &Minutia| Minutia { x: m.x + shift, ..*m };
        let own = bare(&impression(finger, 0), 0.0);
        let minutiae = dirt.minutiae()[..16].iter().map(moved).chain(own.minutiae().iter().copied()).collect();
        Template::new(own.size(), Template::FOREIGN, minutiae, None)
    };
    assert!(score(&soiled(1, 0), &soiled(2, 0)) < 30.0);
    assert!(score(&soiled(1, 0), &soiled(2, 20)) > 40.0);
}

#[test]
fn ridges_that_stay_in_place_around_one_minutia_make_no_match() {
    let dirt = impression(7, 0);
    let soiled = |finger, shift: u16| {
        let (grid, kept) = (dirt.ridges().unwrap(), dirt.minutiae()[0]);
        let [x, y] = grid.origin();
        let own = bare(&impression(finger, 0), 0.0);
        let minutiae = own.minutiae().iter().copied().chain([Minutia { x: kept.x + shift, ..kept }]).collect();
        Template::new(
            own.size(),
            1,
            minutiae,
            RidgeGrid::new([x + shift, y], grid.spacing(), grid.columns(), grid.cells()),
        )
    };
    assert!(score(&soiled(1, 0), &soiled(2, 0)) < 30.0);
    assert!(score(&soiled(1, 0), &soiled(2, 20)) > 40.0);
}

#[test]
fn a_flawless_grating_is_no_likelier_than_a_stranger() {
    let phase = |at: usize| std::f32::consts::TAU * (at % 21 * usize::from(RidgeGrid::SPACING)) as f32 / 9.2;
    let cells: Vec<_> = (0..21 * 21).map(|at| Cell::new(0.0, 9.2, phase(at), Cell::MAX_QUALITY)).collect();
    let minutia = |at: u16| {
        let (x, y) = (f32::from(at * 37 % 239), f32::from(at * 59 % 233));
        Minutia::new(x, y, (f32::from(at % 2) + 0.5) * std::f32::consts::PI, 0.5, MinutiaKind::Other)
    };
    let grid = RidgeGrid::new([0; 2], RidgeGrid::SPACING, 21, &cells);
    let grating = Template::new([241; 2], Template::FOREIGN, (0..48).map(minutia).collect(), grid);
    let passed = (0..300).filter(|&finger| score(&grating, &impression(finger, 0)) >= 20.0).count();
    assert!(passed <= 6, "{passed} of 300 reach a score that 1 in 100 may");
}

#[test]
fn a_template_packed_with_minutiae_matches_nobody() {
    let minutia = |at: u16| {
        let (x, y) = (f32::from(at * 37 % 113), f32::from(at * 59 % 109));
        Minutia::new(x, y, f32::from(at % 2) * std::f32::consts::PI, 0.9, MinutiaKind::Other)
    };
    let packed = Template::new([120; 2], Template::FOREIGN, (0..255).map(minutia).collect(), None);
    assert!((0..30).all(|finger| score(&packed, &impression(finger, 0)) < 30.0));
}

fn any_template() -> impl Strategy<Value = Template> {
    let minutiae = |most: u16| vec((0..=most, 0..=most, any::<u8>(), 0..64u8), 0..300);
    let grid = (any::<[u8; 2]>(), RidgeGrid::SPACINGS, 1..40usize, vec(any::<u16>(), 0..1600));
    (prop_oneof![minutiae(0), minutiae(400), minutiae(u16::MAX)], grid).prop_map(
        |(minutiae, (origin, spacing, columns, cells))| {
            let minutia = |(x, y, direction, quality)| Minutia { x, y, direction, quality, kind: MinutiaKind::Other };
            let cells: Vec<_> = cells[..cells.len() / columns * columns].iter().copied().map(Cell).collect();
            let grid = RidgeGrid::new(origin.map(u16::from), spacing, columns, &cells).filter(|_| spacing % 3 > 0);
            Template::new([500; 2], 1, minutiae.into_iter().map(minutia).collect(), grid)
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_two_templates_score_the_same_both_ways(a in any_template(), b in any_template()) {
        let forth = score(&a, &b);
        prop_assert!(forth.is_finite() && forth >= 0.0);
        prop_assert_eq!(forth, score(&b, &a));
    }

    #[test]
    fn no_made_up_template_matches_a_finger(a in any_template(), finger in 0..1000u64) {
        prop_assert!(score(&a, &impression(finger, 0)) < 40.0);
    }
}

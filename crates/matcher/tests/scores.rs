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

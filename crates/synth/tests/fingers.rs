//! A made-up finger's pictures and templates agree with each other.

use std::f32::consts::FRAC_PI_2;

use ridgetree_extract::extract;
use ridgetree_simd::math::wrap;
use ridgetree_synth::SyntheticFinger;
use ridgetree_template::{Minutia, Template};

#[test]
fn a_finger_depends_on_its_seed_and_number_alone() {
    let template = |seed, number, impression| SyntheticFinger::new(seed, number).template(impression);
    assert_eq!(template(1, 2, 3), template(1, 2, 3));
    for other in [template(2, 2, 3), template(1, 3, 3), template(1, 2, 4), template(2, 1, 3)] {
        assert_ne!(template(1, 2, 3), other);
    }
    assert_eq!(SyntheticFinger::new(1, 2).image(3), SyntheticFinger::new(1, 2).image(3));
}

/// Each of a few fingers' templates, and what the extractor finds in its picture.
fn made_and_extracted() -> impl Iterator<Item = (Template, Template)> {
    (0..8).map(|number| SyntheticFinger::new(5, number)).map(|f| (f.template(0), extract(&f.image(0)).unwrap()))
}

#[test]
fn the_extractor_finds_a_templates_minutiae_in_its_picture() {
    let same = |a: &Minutia, b: &Minutia| {
        a.x.abs_diff(b.x).max(a.y.abs_diff(b.y)) <= 8 && wrap(a.radians() - b.radians()).abs() < 0.5
    };
    let (mut found, mut all) = (0, 0);
    for (made, extracted) in made_and_extracted() {
        found += made.minutiae().iter().filter(|a| extracted.minutiae().iter().any(|b| same(a, b))).count();
        all += made.minutiae().len();
    }
    assert!(2 * found > all, "{found} of {all}");
}

#[test]
fn the_extractor_finds_a_templates_ridges_in_its_picture() {
    let (mut in_step, mut all) = (0, 0);
    for (made, extracted) in made_and_extracted() {
        let (made, extracted) = (made.ridges().unwrap(), extracted.ridges().unwrap());
        let spacing = f32::from(made.spacing());
        let origin = made.origin().map(f32::from);
        for (index, cell) in made.cells().iter().enumerate().filter(|(_, cell)| cell.quality() > 1) {
            let place = [index % made.columns(), index / made.columns()];
            let [x, y] = [0, 1].map(|axis| origin[axis] + place[axis] as f32 * spacing);
            let other = extracted.at(x, y);
            let opposed = (cell.normal() - other.normal()).abs() > FRAC_PI_2;
            let phase_error = wrap(cell.phase() - if opposed { -other.phase() } else { other.phase() });
            let angle_error = wrap(2.0 * (cell.normal() - other.normal())) / 2.0;
            in_step += usize::from(other.quality() > 0 && angle_error.abs() < 0.25 && phase_error.abs() < 1.0);
            all += 1;
        }
    }
    assert!(4 * in_step > 3 * all, "{in_step} of {all}");
}

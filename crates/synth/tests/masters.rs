//! Each distortion of the 2010 paper's generator does its own job and no other.

use ridgetree_synth::{Distortion, MinutiaeMaster};
use ridgetree_template::{Minutia, Template};

/// The master, and twenty samples of it.
fn samples(distortion: Distortion) -> (Template, Vec<Template>) {
    let master = MinutiaeMaster::new(3, 4);
    (master.template(), (0..20).map(|number| master.sample(number, &distortion)).collect())
}

fn holds(whole: &Template, part: &Template) -> bool {
    part.minutiae().iter().all(|minutia| whole.minutiae().contains(minutia))
}

fn sorted<T: Ord>(template: &Template, field: impl Fn(&Minutia) -> T) -> Vec<T> {
    let mut fields: Vec<T> = template.minutiae().iter().map(field).collect();
    fields.sort();
    fields
}

#[test]
fn without_distortion_every_sample_is_the_master() {
    let (master, samples) = samples(Distortion::NONE);
    assert!(master.minutiae().len() >= 30 && samples.iter().all(|sample| *sample == master));
}

#[test]
fn missing_minutiae_leave_the_others_alone() {
    let (master, samples) = samples(Distortion { max_missing: 0.5, ..Distortion::NONE });
    assert!(samples.iter().all(|sample| holds(&master, sample)));
    assert!(samples.iter().any(|sample| sample.minutiae().len() < master.minutiae().len()));
}

#[test]
fn spurious_minutiae_leave_the_others_alone() {
    let (master, samples) = samples(Distortion { max_spurious: 0.5, ..Distortion::NONE });
    assert!(samples.iter().all(|sample| holds(sample, &master)));
    assert!(samples.iter().any(|sample| sample.minutiae().len() > master.minutiae().len()));
}

#[test]
fn a_shift_keeps_directions_and_a_rotation_keeps_positions() {
    let (master, shifted) = samples(Distortion { shift: 3.0, ..Distortion::NONE });
    assert!(shifted.iter().all(|s| *s != master && sorted(s, |m| m.direction) == sorted(&master, |m| m.direction)));
    let (_, rotated) = samples(Distortion { rotation_degrees: 9.0, ..Distortion::NONE });
    assert!(rotated.iter().all(|s| *s != master && sorted(s, |m| (m.x, m.y)) == sorted(&master, |m| (m.x, m.y))));
}

use ridgetree::{DEFAULT_FMR, Method, Outcome, compare};

use crate::*;

#[test]
fn a_score_is_the_same_however_it_is_asked_for() {
    let (_folder, gallery) = gallery_of(30);
    let probe = [print(7, 1)];
    let score = compare(probe[0].template(), print(7, 0).template());
    for method in [Method::Auto, Method::Exhaustive] {
        let found = gallery.identify(&probe, &SearchOptions { method, ..SearchOptions::default() }).unwrap();
        assert_eq!((found.outcome, found.subject, found.candidates[0].score), (Outcome::Match, Some(name(7)), score));
        assert!(found.candidates.len() <= 5 && found.candidates.is_sorted_by(|a, b| a.score >= b.score));
    }
    assert_eq!(gallery.verify(&name(7), &probe, DEFAULT_FMR).unwrap().score, score);
    assert_eq!(gallery.verify(&name(8), &probe, DEFAULT_FMR).unwrap().outcome, Outcome::NoMatch);
}

fn score(gallery: &Gallery, subject: &str, query: &[Print]) -> f32 {
    let score = gallery.verify(subject, query, DEFAULT_FMR).unwrap().score;
    for method in [Method::Auto, Method::Exhaustive] {
        let found = gallery.identify(query, &SearchOptions { method, ..SearchOptions::default() }).unwrap();
        assert_eq!((found.candidates[0].subject.as_str(), found.candidates[0].score), (subject, score));
    }
    score
}

#[test]
fn two_fingers_add_up_and_one_finger_twice_does_not() {
    let (_folder, gallery) = gallery_of(30);
    for (finger, impression) in [(40, 0), (40, 2), (41, 0)] {
        assert!(gallery.enroll("ann", &print(finger, impression)).unwrap().print_id().is_some());
    }
    let (first, second) = (score(&gallery, "ann", &[print(40, 1)]), score(&gallery, "ann", &[print(41, 1)]));
    assert!(score(&gallery, "ann", &[print(40, 1), print(41, 1)]) > first.max(second) + 20.0);
    assert!(score(&gallery, "ann", &[print(40, 1), print(40, 1)]) < first);
}

#[test]
fn known_positions_narrow_the_search() {
    let (_folder, gallery) = gallery_of(20);
    for code in [2, 7] {
        let finger = print(40 + usize::from(code), 0).with_finger(position(code));
        assert!(gallery.enroll("ann", &finger).unwrap().print_id().is_some());
    }
    let (probe, alone) = (print(42, 1), compare(print(42, 1).template(), print(42, 0).template()));
    assert_eq!(score(&gallery, "ann", &[probe.clone().with_finger(position(2))]), alone);
    assert!((score(&gallery, "ann", std::slice::from_ref(&probe)) - (alone - 3.01)).abs() < 0.01);
    assert_eq!(who(&gallery, probe.clone().with_finger(position(7))), None);
    let absent = gallery.verify("ann", &[probe.with_finger(position(1))], DEFAULT_FMR);
    assert!(matches!(absent, Err(ridgetree::Error::NoFinger(_))));
}

#[test]
fn a_poor_probe_that_matches_nothing_is_inconclusive() {
    let (_folder, gallery) = gallery_of(20);
    let whole = print(30, 0).template().clone();
    let few = ridgetree::Template::new(whole.size(), 0, whole.minutiae()[..6].to_vec(), None);
    let outcome =
        |probe| gallery.identify(&[Print::from_template(probe).unwrap()], &SearchOptions::default()).unwrap().outcome;
    assert_eq!((outcome(whole), outcome(few)), (Outcome::NoMatch, Outcome::Inconclusive));
}

#[test]
fn senseless_queries_are_refused() {
    let (_folder, gallery) = gallery_of(1);
    assert!(gallery.identify(&[], &SearchOptions::default()).is_err());
    for (fpir, effort) in [(0.0, 1.0), (1.0, 1.0), (f64::NAN, 1.0), (0.1, 0.0), (0.1, f32::NAN)] {
        assert!(gallery.identify(&[print(0, 1)], &SearchOptions { fpir, effort, ..SearchOptions::default() }).is_err());
    }
}

#[test]
fn as_many_subjects_are_listed_as_asked_for_however_many_prints_each_has() {
    let (_folder, gallery) = gallery_of(12);
    for (finger, impression) in (0..12).flat_map(|finger| (2..14).map(move |impression| (finger, impression))) {
        let template = SyntheticFinger::new(11, finger as u64).template(impression);
        let _ = gallery.enroll(&name(finger), &Print::from_template(template).unwrap()).unwrap();
    }
    for (top, listed) in [(5, 5), (12, 12), (usize::MAX, 12)] {
        let options = SearchOptions { top, effort: 0.05, ..SearchOptions::default() };
        assert_eq!(gallery.identify(&[print(3, 1)], &options).unwrap().candidates.len(), listed);
    }
}

#[test]
fn a_small_gallery_gives_a_second_subject_that_the_index_cannot_file() {
    let (_folder, gallery) = gallery_of(3);
    let whole = print(1, 0).template().clone();
    let (minutiae, ridges) = (whole.minutiae()[..2].to_vec(), whole.ridges().cloned());
    let scant = Print::from_template(ridgetree::Template::new(whole.size(), whole.extractor(), minutiae, ridges));
    let mut lenient = gallery.enroller(EnrollOptions { min_quality: Some(0), ..EnrollOptions::default() });
    let _ = lenient.enroll([("twin", &scant.unwrap())]).unwrap();
    let found = gallery.identify(&[print(1, 0)], &SearchOptions { top: 2, ..SearchOptions::default() }).unwrap();
    assert!(found.candidates[1].subject == "twin" && found.candidates[1].score > found.threshold, "{found:?}");
}

#[test]
fn a_print_is_not_enrolled_again_under_another_position() {
    let (_folder, gallery) = gallery_of(0);
    let _ = gallery.enroll("ann", &print(0, 0).with_finger(position(7))).unwrap();
    let refusal = gallery.enroll("ann", &print(0, 0).with_finger(position(2))).unwrap_err();
    assert!(refusal.to_string().contains("as left-index"), "{refusal}");
}

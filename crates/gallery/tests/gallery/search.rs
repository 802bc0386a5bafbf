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

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use ridgetree_template::MinutiaKind;

use super::*;
use crate::votes::segment_of;

fn minutia(x: u16, y: u16, direction: u8) -> Minutia {
    Minutia { x, y, direction, quality: 0, kind: MinutiaKind::Ending }
}

fn template(minutiae: impl IntoIterator<Item = Minutia>) -> Template {
    Template::new([400, 400], Template::FOREIGN, minutiae.into_iter().collect(), None)
}

fn scattered(seed: u64, count: usize) -> Template {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    template((0..count).map(|_| minutia(random.random_range(0..300), random.random_range(0..300), random.random())))
}

fn published(minutiae: usize, search: Search) -> PathParameters {
    PathParameters { minutiae, search, ..PathParameters::published() }
}

fn votes(parameters: PathParameters, prints: &[Template], probe: &Template) -> BTreeMap<u64, u32> {
    let tree = PathTree::new(parameters).unwrap();
    tree.vote(&[&segment_of(&tree, prints, 0)], probe, &|_| true).unwrap().prints
}

/// The bins of the enrolled path from the minutia at `x`, `y`.
fn bins_from(parameters: &PathParameters, print: &Template, [x, y]: [u16; 2]) -> Vec<u32> {
    let root = print.minutiae().iter().position(|minutia| [minutia.x, minutia.y] == [x, y]).unwrap();
    let mut bins = Vec::new();
    Router::new(print.minutiae(), parameters, Search::SINGLE)
        .routes(root as u8, &mut |forks, _| bins.extend(forks.iter().map(|fork| fork.own)));
    bins
}

#[test]
fn a_path_goes_to_the_nearest_unvisited_minutia_and_has_two_levels_fewer_than_minutiae() {
    // East, then 22 px at 63 degrees with a turn of 56, then 41 px at 346 degrees with a turn of 281.
    let print = template([minutia(100, 100, 0), minutia(120, 100, 10), minutia(130, 120, 50), minutia(170, 110, 250)]);
    let parameters = published(4, Search::SINGLE);
    assert_eq!(bins_from(&parameters, &print, [100, 100]), [0, 1, 1, 1, 7, 6]);
    // A k-plet's second minutia hangs from the same one as its first: 51 px at 11 degrees with a turn of 338.
    assert_eq!(bins_from(&PathParameters { kplet: 2, ..parameters }, &print, [100, 100]), [0, 1, 1, 1, 0, 7]);
}

#[test]
fn of_two_equally_near_minutiae_the_more_parallel_is_next() {
    for (above, below, angle) in [(100, 10, 1), (10, 100, 6)] {
        let print =
            template([minutia(100, 100, 0), minutia(110, 100, 0), minutia(120, 70, above), minutia(120, 130, below)]);
        assert_eq!(bins_from(&published(3, Search::SINGLE), &print, [100, 100]), [1, angle, 0]);
    }
}

#[test]
fn a_turned_and_shifted_print_gets_every_vote() {
    let prints: Vec<_> = (0..20).map(|seed| scattered(seed, 40)).collect();
    let probe =
        template(prints[7].minutiae().iter().map(|m| minutia(350 - m.y, m.x + 9, m.direction.wrapping_add(64))));
    for parameters in [PathParameters::published(), PathParameters::default()] {
        let mut votes = votes(parameters, &prints, &probe);
        assert_eq!(votes.remove(&7), Some(40));
        assert!(votes.values().all(|&votes| votes <= 2), "{votes:?}");
    }
}

#[test]
fn multiple_paths_cross_a_boundary_within_the_margin_and_backtracking_beyond_it() {
    let print = |reach: u16| template([minutia(100, 100, 0), minutia(110, 96, 15), minutia(110 + reach, 96, 35)]);
    let found = |search, reach| votes(published(3, search), &[print(20)], &print(reach))[&0] == 3;
    let backtracking = Search { max_cost: 2.0, ..Search::MULTIPLE };
    assert_eq!([29, 30].map(|reach| found(Search::SINGLE, reach)), [true, false]);
    assert_eq!([36, 37].map(|reach| found(Search::MULTIPLE, reach)), [true, false]);
    assert_eq!([40, 41].map(|reach| found(backtracking, reach)), [true, false]);
}

#[test]
fn backtracking_passes_over_a_spurious_minutia() {
    let print = scattered(3, 6);
    let near = print.minutiae()[0];
    let spurious = minutia(near.x + 9, near.y + 9, near.direction.wrapping_add(128));
    let probe = template(print.minutiae().iter().copied().chain([spurious]));
    let count = |search| votes(published(6, search), std::slice::from_ref(&print), &probe).get(&0).copied();
    assert!(count(Search::MULTIPLE).unwrap_or(0) <= 2);
    assert!(count(Search { max_cost: 3.0, ..Search::MULTIPLE }) >= Some(6));
}

#[test]
fn the_pose_check_drops_votes_that_disagree() {
    let (left, right) = (scattered(1, 12), scattered(2, 7));
    let joined = |down: u16| {
        let moved = right.minutiae().iter().map(|m| Minutia { x: m.x + 1_000, y: m.y + down, ..*m });
        template(left.minutiae().iter().copied().chain(moved))
    };
    let count =
        |pose_check| votes(PathParameters { pose_check, ..PathParameters::published() }, &[joined(0)], &joined(600));
    assert_eq!((count(false)[&0], count(true)[&0]), (19, 12));
}

#[test]
fn segments_and_removed_prints_change_no_other_vote() {
    let prints: Vec<_> = (0..60).map(|seed| scattered(seed, 50)).collect();
    let tree = PathTree::new(PathParameters { minutiae: 4, ..PathParameters::default() }).unwrap();
    let mut expected = tree.vote(&[&segment_of(&tree, &prints, 0)], &prints[5], &|_| true).unwrap();
    let parts = [segment_of(&tree, &prints[..25], 0), segment_of(&tree, &prints[25..], 25)];
    let found = tree.vote(&parts.each_ref(), &prints[5], &|print| print != 5).unwrap();
    assert!(expected.prints.remove(&5).is_some() && expected.prints.len() > 10);
    assert_eq!(
        (found.share_read(), found.postings_held, found.prints),
        (expected.share_read(), 3_000, expected.prints)
    );
}

#[test]
fn any_number_of_minutiae_is_searched() {
    let deep = PathParameters { minutiae: 12, kplet: 5, ..PathParameters::default() };
    for parameters in [PathParameters::default(), deep] {
        for count in [0, 1, 2, 5, 6, 12, 17] {
            let print = scattered(9, count);
            let votes = votes(parameters.clone(), std::slice::from_ref(&print), &print);
            assert_eq!(votes.get(&0).copied(), (count >= parameters.minutiae).then_some(count as u32));
        }
    }
    let heap = template(vec![minutia(5, 5, 0); Template::MAX_MINUTIAE]);
    assert_eq!(votes(PathParameters::default(), std::slice::from_ref(&heap), &heap)[&0], 255);
}

#[test]
fn only_what_shapes_the_tree_is_in_its_id_and_bad_parameters_are_named() {
    let id = |parameters| PathTree::new(parameters).unwrap().id();
    assert_eq!(id(published(6, Search::SINGLE)), id(published(6, Search::MULTIPLE)));
    assert_ne!(id(published(6, Search::SINGLE)), id(published(7, Search::SINGLE)));
    type Change = fn(&mut PathParameters);
    let faults: [(Change, &str); 6] = [
        (|p| p.minutiae = 2, "minutiae"),
        (|p| p.kplet = 5, "k-plet"),
        (|p| p.bins.clear(), "features"),
        (|p| p.bins[1].boundaries.reverse(), "ascend"),
        (|p| p.bins[0].margin = f32::NAN, "margin"),
        (|p| p.search.max_cost = 50.0, "skip"),
    ];
    for (change, word) in faults {
        let mut parameters = PathParameters::default();
        change(&mut parameters);
        assert!(PathTree::new(parameters).unwrap_err().to_string().contains(word), "{word}");
    }
}

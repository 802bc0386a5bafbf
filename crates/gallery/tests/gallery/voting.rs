//! The two papers' methods on a stored gallery.

use ridgetree::{
    Archive, Error, Finger, Gallery, Identification, ImportOptions, Method, Outcome, Print, SearchOptions, VotingIndex,
    VotingMethod::{self, Paths, Sift},
};
use ridgetree_synth::SyntheticFinger;
use tempfile::TempDir;

use crate::{enroll, gallery_of, name, print, reopen};

fn by(method: VotingMethod, published: bool) -> SearchOptions {
    SearchOptions { method: Method::Voting { method, published }, ..SearchOptions::default() }
}

fn first(found: &Identification) -> Option<&str> {
    found.candidates.first().map(|candidate| candidate.subject.as_str())
}

#[test]
fn a_paths_index_is_added_later_and_follows_enrolments_and_removals() {
    let ((folder, gallery), options) = (gallery_of(40), by(Paths, false));
    assert!(matches!(gallery.identify(&[print(3, 0)], &options), Err(Error::NoIndex(Paths))));
    gallery.set_voting_index(&VotingIndex::new(Paths, false)).unwrap();
    enroll(&gallery, 40..45);
    gallery.remove(&name(3)).unwrap();

    let gallery = reopen(&folder);
    let found = |finger| gallery.identify(&[print(finger, 1)], &options).unwrap();
    let right = (4..45).filter(|&finger| first(&found(finger)) == Some(&name(finger))).count();
    assert!(right >= 30, "{right} of 41");
    for finger in [7, 44] {
        let found = gallery.identify(&[print(finger, 0)], &options).unwrap();
        assert_eq!(found.subject, Some(name(finger)));
        assert!(found.candidates.is_sorted_by(|a, b| a.votes >= b.votes) && found.share_read.unwrap() < 0.1);
    }
    let removed = gallery.identify(&[print(3, 0)], &options).unwrap();
    assert!(removed.subject.is_none() && removed.candidates.iter().all(|candidate| candidate.subject != name(3)));
    assert!(matches!(gallery.identify(&[print(7, 0)], &by(Paths, true)), Err(Error::NotPublished(Paths))));
}

#[test]
fn votes_add_up_over_probes_and_never_make_a_match() {
    let (_folder, gallery) = gallery_of(10);
    // Paths of three minutiae are shared by all fingers.
    gallery.set_voting_index(&VotingIndex::new(Paths, true).with(&["paths.minutiae=3"]).unwrap()).unwrap();
    let options = SearchOptions { top: 10, ..by(Paths, true) };
    let stranger = gallery.identify(&[print(99, 0)], &options).unwrap();
    assert!(stranger.candidates[0].votes > Some(10) && stranger.outcome != Outcome::Match);

    let own = |query: &[Print]| {
        let found = gallery.identify(query, &options).unwrap().candidates;
        let own = found.into_iter().find(|candidate| candidate.subject == name(2)).unwrap();
        assert_eq!(own.score, gallery.verify(&name(2), query, 1e-4).unwrap().score);
        own.votes.unwrap()
    };
    let query = [print(2, 1), print(2, 2)];
    assert_eq!(own(&query), own(&query[..1]) + own(&query[1..]));
}

#[test]
fn a_print_of_another_position_takes_no_votes() {
    let (_folder, gallery) = gallery_of(0);
    gallery.set_voting_index(&VotingIndex::new(Paths, false)).unwrap();
    let at = |position: &str| print(0, 0).with_finger(position.parse::<Finger>().unwrap());
    assert!(gallery.enroll("ann", &at("2")).unwrap().print_id().is_some());
    let listed = |position| gallery.identify(&[at(position)], &by(Paths, false)).unwrap().candidates.len();
    assert_eq!([listed("2"), listed("3")], [1, 0]);
}

#[test]
fn parameters_are_stored_and_a_search_changes_only_its_own() {
    let (folder, gallery) = gallery_of(20);
    let index =
        VotingIndex::new(Paths, true).with(&["paths.kplet=5", "paths.minutiae=7", "paths.bins.0.boundaries=[25,50]"]);
    gallery.set_voting_index(index.as_ref().unwrap()).unwrap();
    assert_eq!(reopen(&folder).info().unwrap().voting, [index.unwrap()]);

    let read = |published, settings: &[&str]| {
        let options =
            SearchOptions { parameters: settings.iter().map(|&it| it.into()).collect(), ..by(Paths, published) };
        let read = |finger| gallery.identify(&[print(finger, 1)], &options).map(|found| found.share_read.unwrap());
        (0..20).map(read).sum::<Result<f64, _>>()
    };
    let shares = [read(true, &["paths.search.multiple=false"]), read(true, &[]), read(false, &[])].map(Result::unwrap);
    assert!(shares.is_sorted_by(|a, b| a < b), "{shares:?}");
    for setting in
        ["paths.minutiae=8", "paths.depth=6", "paths.pose_check=2", "paths.search.max_cost=-1", "sift.bits=9", ""]
    {
        assert!(matches!(read(true, &[setting]), Err(Error::Parameter(_))), "{setting}");
    }
}

#[test]
fn a_sift_index_takes_images_and_refuses_what_has_no_keypoints() {
    let image = |finger: usize, impression| SyntheticFinger::new(6, finger as u64).image(impression);
    let (folder, gallery) = gallery_of(0);
    gallery.set_voting_index(&VotingIndex::new(Sift, false)).unwrap();
    for finger in 0..4 {
        let print = gallery.extractor().unwrap().extract(&image(finger, 0)).unwrap();
        assert!(gallery.enroll(&name(finger), &print).unwrap().print_id().is_some());
    }
    let options = by(Sift, false);
    let probe = [gallery.probe_extractor(&options).unwrap().extract(&image(2, 1)).unwrap()];
    let found = gallery.identify(&probe, &options).unwrap();
    assert_eq!((first(&found), found.subject.as_ref()), (Some(&*name(2)), Some(&name(2))));

    assert!(matches!(gallery.enroll("bare", &print(0, 0)), Err(Error::Keypoints(_))));
    assert!(matches!(gallery.identify(&[print(0, 0)], &options), Err(Error::Keypoints(_))));
    let published = gallery.set_voting_index(&VotingIndex::new(Sift, true));
    assert!(matches!(published, Err(Error::EnrolledKeypoints { .. })));

    let elsewhere = TempDir::new().unwrap();
    let file = elsewhere.path().join("export");
    gallery.export(&file, |_, _| {}).unwrap();
    let import = |(_folder, gallery): (TempDir, Gallery)| {
        gallery
            .import(&Archive::open(&file).unwrap(), &ImportOptions::default(), |_, _| {})
            .and_then(|_| gallery.identify(&probe, &options))
    };
    assert_eq!(import(gallery_of(0)).unwrap(), found);
    assert!(matches!(import(gallery_of(1)), Err(Error::EnrolledKeypoints { .. })));

    let sift_bytes = || gallery.info().unwrap().indexes.last().unwrap().bytes;
    for finger in 4..16 {
        let print = gallery.extractor().unwrap().extract(&image(finger % 2, 0)).unwrap();
        assert!(gallery.enroll(&name(finger), &print).unwrap().print_id().is_some());
    }
    let before = sift_bytes();
    gallery.remove(&name(2)).unwrap();
    assert!(sift_bytes() < before, "its keypoints are still on disk");
    let found = reopen(&folder).identify(&probe, &options).unwrap();
    assert!(found.subject.is_none() && found.candidates.iter().all(|candidate| candidate.subject != name(2)));
}

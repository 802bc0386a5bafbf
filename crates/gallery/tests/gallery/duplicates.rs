use std::{panic, sync::Barrier};

use ridgetree::{Band, DedupOptions, Duplicates, Enrolled};

use crate::*;

fn unique(gallery: &Gallery, batch: &[(&str, Print)]) -> Vec<Enrolled> {
    let mut enroller = gallery.enroller(EnrollOptions {
        min_quality: Some(0),
        unique: Some(SearchOptions::default()),
        ..Default::default()
    });
    enroller.enroll(batch.iter().map(|(name, print)| (*name, print))).unwrap().into_iter().map(Result::unwrap).collect()
}

fn add(gallery: &Gallery, subject: &str, print: Print) {
    assert_eq!(gallery.enroll(subject, &print).unwrap().outcome(), "enrolled");
}

fn dedup(gallery: &Gallery, against: Option<&Gallery>, only_new: bool) -> Duplicates {
    gallery.dedup(against, &DedupOptions { only_new, ..DedupOptions::default() }, |_, _| {}).unwrap()
}

/// The certain pairs, as sorted text.
fn pairs(found: &Duplicates) -> Vec<String> {
    let certain = found.pairs.iter().filter(|pair| pair.band == Band::Certain);
    let mut pairs: Vec<_> = certain.map(|pair| format!("{} = {}", pair.subject, pair.other)).collect();
    pairs.sort();
    pairs
}

#[test]
fn a_unique_enrolment_refuses_another_subjects_finger_within_a_batch_too() {
    let (_folder, gallery) = gallery_of(30);
    let batch = [
        ("ann", print(3, 1)),
        ("person 4", print(4, 1)),
        ("bo", print(50, 0)),
        ("bo", print(50, 2)),
        ("cy", print(50, 1)),
    ];
    let holder = |outcome| if let Enrolled::Duplicate { subject, .. } = outcome { subject } else { String::new() };
    assert_eq!(unique(&gallery, &batch).into_iter().map(holder).collect::<Vec<_>>(), ["person 3", "", "", "", "bo"]);
    assert_eq!(gallery.info().unwrap().prints, 33);
}

#[test]
fn a_print_too_poor_to_be_proven_unique_is_refused_or_else_says_so() {
    let ((_folder, gallery), whole) = (gallery_of(3), print(30, 0).template().clone());
    let of_count = |count| {
        Print::from_template(ridgetree::Template::new(whole.size(), 0, whole.minutiae()[..count].to_vec(), None))
    };
    let poor = (1..whole.minutiae().len()).flat_map(of_count).find(|it| (10..25).contains(&it.quality())).unwrap();
    let mut enroller = gallery.enroller(EnrollOptions { unique: Some(SearchOptions::default()), ..Default::default() });
    assert_eq!(enroller.enroll([("cy", &poor)]).unwrap().remove(0).unwrap().outcome(), "low_quality");
    let outcomes = unique(&gallery, &[("ann", print(31, 0)), ("bo", poor)]);
    assert!(matches!(outcomes[..], [Enrolled::Added { unproven: false, .. }, Enrolled::Added { unproven: true, .. }]));
}

#[test]
fn another_position_does_not_hide_a_duplicate() {
    let (_folder, gallery) = gallery_of(5);
    let at = |code, impression| print(9, impression).with_finger(position(code));
    let outcomes = |batch: &[_]| unique(&gallery, batch).iter().map(Enrolled::outcome).collect::<Vec<_>>();
    assert_eq!(outcomes(&[("ann", at(2, 0)), ("bo", at(7, 1))]), ["enrolled", "duplicate"]);
    assert_eq!(outcomes(&[("bo", at(7, 1))]), ["duplicate"]);
    add(&gallery, "bo", at(7, 1));
    assert_eq!(pairs(&dedup(&gallery, None, false)), ["ann = bo"]);
}

#[test]
fn of_handles_that_race_to_enrol_one_finger_only_one_wins() {
    let (folder, gallery) = gallery_of(20);
    let start = Barrier::new(3);
    std::thread::scope(|scope| {
        for racer in 0..3 {
            let (gallery, start) = (reopen(&folder), &start);
            scope.spawn(move || {
                for finger in 20..30 {
                    start.wait();
                    unique(&gallery, &[(&format!("{racer} {finger}"), print(finger, 0))]);
                }
            });
        }
    });
    assert_eq!(gallery.info().unwrap().subjects, 30);
}

#[test]
fn dedup_groups_pairs_and_follows_what_is_done_about_them() {
    let (_folder, gallery) = gallery_of(40);
    for (subject, finger, impression) in [("ann", 3, 1), ("bo", 3, 2), ("cy", 9, 1), ("person 5", 5, 1)] {
        add(&gallery, subject, print(finger, impression));
    }
    let found = dedup(&gallery, None, false);
    assert_eq!(pairs(&found), ["ann = bo", "person 3 = ann", "person 3 = bo", "person 9 = cy"]);
    let group = |other: &str| found.pairs.iter().find(|pair| pair.other == other).unwrap().group;
    assert!(group("ann") == group("bo") && group("ann") != group("cy"));

    gallery.merge("ann", "person 3").unwrap();
    gallery.not_duplicate("cy", "person 9", None).unwrap();
    gallery.rename("bo", "bob").unwrap();
    let found = dedup(&gallery, None, false);
    assert_eq!((pairs(&found), found.searched), (vec!["person 3 = bob".to_owned()], 0));

    add(&gallery, "di", print(12, 1));
    let found = dedup(&gallery, None, true);
    assert_eq!((pairs(&found), found.searched), (vec!["person 12 = di".to_owned()], 1));
    add(&gallery, "cy", print(9, 2));
    assert_eq!(pairs(&dedup(&gallery, None, true)), ["person 9 = cy"]);
}

#[test]
fn dedup_against_another_gallery_finds_what_is_new_on_either_side() {
    let ((_a, gallery), (_b, other)) = (gallery_of(20), gallery_of(0));
    add(&gallery, "twice here", print(1, 1));
    add(&other, "ann", print(3, 1));
    add(&other, "bo", print(30, 0));
    assert_eq!(pairs(&dedup(&gallery, Some(&other), false)), ["person 3 = ann"]);
    add(&other, "cy", print(4, 1));
    add(&gallery, "di", print(30, 1));
    let found = dedup(&gallery, Some(&other), true);
    assert_eq!((pairs(&found), found.searched), (vec!["di = bo".to_owned(), "person 4 = cy".to_owned()], 2));
}

#[test]
fn an_interrupted_dedup_resumes_and_gives_the_same() {
    let [folder, untouched] = [(); 2].map(|()| {
        let (folder, gallery) = gallery_of(140);
        for finger in [2, 100, 139] {
            add(&gallery, &format!("again {finger}"), print(finger, 1));
        }
        folder
    });
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let stop = |_, _| panic::resume_unwind(Box::new("interrupted"));
    let interrupted = || reopen(&folder).dedup(None, &DedupOptions::default(), stop).map(drop);
    assert!(one_thread.install(|| panic::catch_unwind(interrupted)).is_err());

    let [resumed, whole] = [&folder, &untouched].map(|folder| dedup(&reopen(folder), None, false));
    assert_eq!((resumed.searched, whole.searched, pairs(&whole).len()), (15, 143, 3));
    assert_eq!(resumed.pairs, whole.pairs);
}

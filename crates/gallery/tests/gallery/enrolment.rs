use ridgetree::{Enrolled, Error, Template};

use crate::*;

#[test]
fn a_print_is_found_at_once_by_every_handle() {
    let (folder, writer) = gallery_of(0);
    let reader = reopen(&folder);
    for finger in 0..70 {
        assert_eq!(who(&reader, print(finger, 0)), None);
        enroll(&writer, finger..finger + 1);
        assert_eq!(who(&reader, print(finger, 0)), Some(name(finger)));
    }
    let info = reader.info().unwrap();
    let segments = info.indexes.first().map(|index| index.segments);
    assert_eq!((info.subjects, info.prints, segments), (70, 70, server::shard_count().is_none().then_some(1)));
}

#[test]
fn each_print_of_a_batch_has_its_own_outcome() {
    let (_folder, gallery) = gallery_of(0);
    let (good, template) = (print(0, 0), print(1, 0).template().clone());
    let poor =
        Print::from_template(Template::new(template.size(), 0, template.minutiae()[..3].to_vec(), None)).unwrap();
    let batch = [("Jose\u{301}", &good), ("Jos\u{e9}", &good), ("ann", &poor), ("", &good), ("bo", &good)];
    let outcomes = gallery.enroller(EnrollOptions::default()).enroll(batch).unwrap();
    assert!(matches!(
        outcomes[..],
        [
            Ok(Enrolled::Added { print_id: 1, .. }),
            Ok(Enrolled::Already { print_id: 1, .. }),
            Ok(Enrolled::LowQuality { .. }),
            Err(Error::Name(_)),
            Ok(Enrolled::Added { print_id: 2, .. })
        ]
    ));
    let names: Vec<_> = gallery.subjects().map(|subject| subject.unwrap().name).collect();
    assert_eq!(names, ["Jos\u{e9}", "bo"]);
}

#[test]
fn a_removed_subject_is_gone_and_their_ids_are_not_reused() {
    let (_folder, gallery) = gallery_of(20);
    let removed = gallery.remove(&name(19)).unwrap();
    assert_eq!((removed.prints, removed.wiped), (1, server::url().is_none()));
    assert_eq!(who(&gallery, print(19, 0)), None);
    assert!(matches!(gallery.remove(&name(19)), Err(Error::NoSubject(_))));
    assert!(gallery.enroll(&name(19), &print(19, 0)).unwrap().print_id() > Some(20));
}

#[test]
fn a_gallery_is_made_only_in_a_folder_of_its_own() {
    let folder = TempDir::new().unwrap();
    assert!(matches!(Gallery::open(folder.path()), Err(Error::NoGallery(_))));
    fs::write(folder.path().join("1.png"), "").unwrap();
    assert!(matches!(Gallery::open_or_create(folder.path()), Err(Error::Occupied(_))));
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_files() {
    use std::os::unix::fs::PermissionsExt;
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("people");
    let gallery = Gallery::open_or_create(&path).unwrap();
    enroll(&gallery, 0..20);
    gallery.export(path.join("export"), |_, _| {}).unwrap();
    gallery.backup(path.join("backup")).unwrap();
    for file in files(&path).into_iter().chain([path.join("index"), path.clone()]) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
    }
}

#[test]
fn handles_that_make_and_fill_one_gallery_at_once_lose_nothing() {
    let folder = TempDir::new().unwrap();
    std::thread::scope(|scope| {
        for share in 0..4 {
            let folder = &folder;
            scope.spawn(move || {
                let gallery = reopen(folder);
                for first in (share * 40..(share + 1) * 40).step_by(4) {
                    enroll(&gallery, first..first + 4);
                    assert_eq!(who(&gallery, print(first, 0)), Some(name(first)));
                }
            });
        }
    });
    let checked = reopen(&folder).check().unwrap();
    assert_eq!((checked.prints, checked.faults, checked.rebuilt_segments), (160, vec![], 0));
}

#[test]
fn a_subject_cannot_pass_the_limit_of_prints() {
    let (_folder, gallery) = gallery_of(1);
    let prints: Vec<_> = (0..=Gallery::MAX_PRINTS_A_SUBJECT).map(|n| print(n / 3, n % 3)).collect();
    let options = EnrollOptions { min_quality: Some(0), ..Default::default() };
    let outcomes = gallery.enroller(options).enroll(prints.iter().map(|print| ("many", print))).unwrap();
    assert!(matches!(outcomes[..], [.., Ok(Enrolled::Added { .. }), Err(Error::TooManyPrints(_))]));
    enroll(&gallery, 399..400);
    assert!(matches!(gallery.merge(&name(399), "many"), Err(Error::TooManyPrints(_))));
}

#[test]
fn a_merge_keeps_one_of_two_identical_prints_with_what_is_known_of_it() {
    let (_folder, gallery) = gallery_of(1);
    for (subject, impression, code) in [("copy", 0, 2), ("copy", 1, 2), ("mislabelled", 0, 7)] {
        assert!(gallery.enroll(subject, &print(0, impression).with_finger(position(code))).is_ok());
    }
    gallery.merge("copy", &name(0)).unwrap();
    let kept: Vec<_> = gallery.subject(&name(0)).unwrap().prints.iter().map(|it| (it.id, it.finger.code())).collect();
    assert_eq!(kept, [(2, 2), (3, 2)]);
    assert!(matches!(gallery.merge("mislabelled", &name(0)), Err(Error::TwoPositions(2, 4))));
    assert_eq!(gallery.check().unwrap().faults, [""; 0]);
}

#[test]
fn a_bulk_enrolment_is_searchable_while_it_runs_and_ends_in_one_segment() {
    // Few minutiae keep it quick to fill several of the index's runs.
    let whole = print(0, 0).template().clone();
    let filler = Print::from_template(Template::new(whole.size(), 0, whole.minutiae()[..3].to_vec(), None)).unwrap();
    let (folder, gallery) = gallery_of(0);
    let mut enroller = gallery.enroller(EnrollOptions { min_quality: Some(0), ..Default::default() });
    for finger in 1..=8 {
        let (names, real) =
            ((0..5_000).map(|n| format!("{finger} {n}")).collect::<Vec<_>>(), (name(finger), print(finger, 0)));
        enroller.enroll(names.iter().map(|name| (name.as_str(), &filler)).chain([(real.0.as_str(), &real.1)])).unwrap();
        if finger == 5 {
            assert_eq!(who(&reopen(&folder), print(5, 0)), Some(name(5)));
        }
    }
    enroller.finish().unwrap();
    let segments = usize::from(server::shard_count().is_none());
    assert_eq!((segment_files(folder.path()).len(), gallery.check().unwrap().prints), (segments, 40_008));
    assert!((1..=8).all(|finger| who(&gallery, print(finger, 0)) == Some(name(finger))));
}

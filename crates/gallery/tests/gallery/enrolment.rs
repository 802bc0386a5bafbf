use std::fs;

use ridgetree::{Enrolled, Error, Template};

use crate::*;

#[test]
fn a_print_is_found_at_once_by_every_handle() {
    let (folder, writer) = gallery_of(0);
    let reader = Gallery::open(folder.path()).unwrap();
    for finger in 0..70 {
        assert_eq!(who(&reader, print(finger, 0)), None);
        enroll(&writer, finger..finger + 1);
        assert_eq!(who(&reader, print(finger, 0)), Some(name(finger)));
    }
    let info = reader.info().unwrap();
    assert_eq!((info.subjects, info.prints, info.indexes[0].segments), (70, 70, 1));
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
            Ok(Enrolled::Added { print_id: 1 }),
            Ok(Enrolled::Already { print_id: 1 }),
            Ok(Enrolled::LowQuality { .. }),
            Err(Error::Name(_)),
            Ok(Enrolled::Added { print_id: 2 })
        ]
    ));
    let names: Vec<_> = gallery.subjects().map(|subject| subject.unwrap().name).collect();
    assert_eq!(names, ["Jos\u{e9}", "bo"]);
}

#[test]
fn a_removed_subject_is_gone_and_their_ids_are_not_reused() {
    let (_folder, gallery) = gallery_of(20);
    let removed = gallery.remove(&name(19)).unwrap();
    assert_eq!((removed.prints, removed.wiped), (1, true));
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

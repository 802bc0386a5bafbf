use ridgetree::{Archive, DedupOptions, Error, Template};

use crate::*;

/// Everything about the prints but their ids.
fn content(gallery: &Gallery) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    let prints =
        gallery.subjects().map(Result::unwrap).flat_map(|it| it.prints.into_iter().map(move |p| (it.name.clone(), p)));
    let describe = |(name, print): (String, ridgetree::PrintRecord)| {
        (
            name,
            print.finger,
            print.enrolled_at,
            print.source,
            gallery.template(print.id).unwrap(),
            gallery.image(print.id).unwrap(),
        )
    };
    prints.map(describe).collect()
}

#[test]
fn an_export_and_a_backup_each_give_the_gallery_back() {
    let (folder, gallery) = gallery_of(20);
    gallery.keep_images(true).unwrap();
    let scanned = gallery.extractor().unwrap().extract(&SyntheticFinger::new(3, 0).image(0)).unwrap();
    for (subject, print) in
        [("山田 \"太郎\"", scanned.with_finger(position(7))), ("twin", print(4, 1)), ("person 2", print(2, 1))]
    {
        assert_eq!(gallery.enroll(subject, &print).unwrap().outcome(), "enrolled");
    }
    gallery.remove(&name(0)).unwrap();
    gallery.not_duplicate("twin", &name(4), None).unwrap();
    let (export, backup) = (folder.path().join("export"), folder.path().join("backup"));
    assert_eq!(gallery.export(&export, |_, _| {}).unwrap().prints, 22);
    gallery.backup(&backup).unwrap();
    assert!(matches!(
        (gallery.export(&backup, |_, _| {}), gallery.backup(&export)),
        (Err(Error::Exists(_)), Err(Error::Exists(_)))
    ));

    for file in [&export, &backup] {
        let ((_folder, fresh), archive) = (gallery_of(0), Archive::open(file).unwrap());
        for already in [0, 22] {
            assert_eq!(fresh.import(&archive, &ImportOptions::default(), |_, _| {}).unwrap().already_enrolled, already);
        }
        assert_eq!(content(&fresh), content(&gallery));
        assert!(fresh.info().unwrap().keeps_images && who(&fresh, print(9, 1)) == Some(name(9)));
        assert!(
            fresh.dedup(None, &DedupOptions::default(), |_, _| {}).unwrap().pairs.iter().all(|it| it.other != "twin")
        );
    }
    let restored = TempDir::new().unwrap();
    fs::copy(backup, restored.path().join("store.db")).unwrap();
    let restored = Gallery::open(restored.path()).unwrap();
    assert_eq!((content(&restored), who(&restored, print(9, 1))), (content(&gallery), Some(name(9))));
}

#[test]
fn an_export_that_is_cut_or_altered_is_refused_and_one_that_an_editor_saved_is_not() {
    let (folder, gallery) = gallery_of(3);
    let file = folder.path().join("export");
    gallery.export(&file, |_, _| {}).unwrap();
    let text = fs::read_to_string(&file).unwrap();
    let opened =
        |text: &str| fs::write(&file, text).map(|()| Archive::open(&file).map_err(|it| it.to_string())).unwrap();
    assert!(opened(&format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))).is_ok());
    for (bad, cause) in [
        (text.replace("person 1", "person 7"), "line 5: the file fails its checksum"),
        (text[..text.len() / 2].to_owned(), "line 3: it is cut short"),
        (text.lines().take(4).collect::<Vec<_>>().join("\n"), "line 5: the file is cut short"),
        (text.replace("\"version\":1", "\"version\":2"), "needs a newer ridgetree"),
        (text.repeat(2), "line 6: not a ridgetree export"),
        ("path,subject".to_owned(), "line 1: not a ridgetree export"),
    ] {
        assert!(opened(&bad).is_err_and(|error| error.contains(cause)), "{cause}");
    }
}

#[test]
fn images_are_kept_only_on_request_and_give_new_templates() {
    let (folder, gallery) = gallery_of(1);
    let images = [0, 1].map(|finger| SyntheticFinger::new(3, finger).image(0));
    let add = |subject, image| gallery.enroll(subject, &gallery.extractor().unwrap().extract(image).unwrap()).unwrap();
    assert_eq!(gallery.image(add("unkept", &images[0]).print_id().unwrap()).unwrap(), None);
    gallery.keep_images(true).unwrap();
    let kept = add("kept", &images[1]).print_id().unwrap();
    assert_eq!(gallery.image(kept).unwrap().as_ref(), Some(&images[1]));

    // An export with a poorer template beside the image stands for what an older extractor left.
    let (file, template) = (folder.path().join("export"), gallery.template(kept).unwrap());
    gallery.export(&file, |_, _| {}).unwrap();
    let old = Template::new(template.size(), 0, template.minutiae()[..9].to_vec(), None);
    let encoded = |template: &Template| base64::Engine::encode(&base64::prelude::BASE64_STANDARD, template.to_bytes());
    let text = fs::read_to_string(&file)
        .unwrap()
        .replace(&encoded(&template), &encoded(&old))
        .replace("\"blake3\"", "\"was\"");
    fs::write(&file, text).unwrap();
    let (_folder, aged) = gallery_of(0);
    aged.import(&Archive::open(&file).unwrap(), &ImportOptions::default(), |_, _| {}).unwrap();

    for (replaced, unchanged) in [(1, 0), (0, 1)] {
        let done = aged.reextract(|_, _| {}).unwrap();
        assert_eq!((done.replaced, done.unchanged, done.without_image), (replaced, unchanged, 2));
    }
    assert_eq!(content(&aged), content(&gallery));
}

#[test]
fn a_refused_print_holds_up_no_other_and_a_file_past_a_limit_adds_none() {
    let ((folder, gallery), (_folder, other)) = (gallery_of(0), gallery_of(0));
    assert!(gallery.enroll("ann", &print(9, 0).with_finger(position(2))).is_ok());
    assert!(other.enroll("ann", &print(9, 0).with_finger(position(3))).is_ok());
    enroll(&gallery, 0..2);
    gallery.not_duplicate(&name(0), &name(1), None).unwrap();
    let file = folder.path().join("export");
    gallery.export(&file, |_, _| {}).unwrap();
    let error =
        other.import(&Archive::open(&file).unwrap(), &ImportOptions::default(), |_, _| {}).unwrap_err().to_string();
    assert!(error.starts_with("all but 1 of the prints") && error.contains("\"ann\""), "{error}");
    assert_eq!(other.info().unwrap().subjects, 3);

    let text = fs::read_to_string(&file).unwrap();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let many_values = format!("{{\"type\":\"end\",\"other\":[{}0]}}", "0,".repeat(20_000));
    for (rest, limit) in [(lines[1].repeat(1001), "limit of 1000 prints"), (many_values, "limit of 10000 values")] {
        fs::write(&file, [lines[0], &rest].concat()).unwrap();
        assert!(Archive::open(&file).unwrap_err().to_string().contains(limit));
    }
}

#[test]
fn a_name_that_two_galleries_use_is_one_person_only_with_a_print_in_common_or_on_request() {
    let ((folder, gallery), (_folder, other)) = (gallery_of(3), gallery_of(1));
    assert!(gallery.enroll(&name(0), &print(0, 1)).is_ok() && other.enroll(&name(1), &print(9, 0)).is_ok());
    gallery.export(folder.path().join("export"), |_, _| {}).unwrap();
    let archive = Archive::open(folder.path().join("export")).unwrap();
    let import = |join| other.import(&archive, &ImportOptions { join, ..ImportOptions::default() }, |_, _| {});
    let counts = || [0, 1, 2].map(|finger| other.subject(&name(finger)).unwrap().prints.len());
    let error = import(false).unwrap_err().to_string();
    assert!(error.contains("\"person 1\"") && error.contains("--join"), "{error}");
    assert_eq!((counts(), who(&other, print(1, 0))), ([2, 1, 1], None));
    assert_eq!((import(true).unwrap().already_enrolled, counts()), (3, [2, 2, 1]));
}

#[test]
fn a_restored_backup_keeps_no_trace_of_its_first_subjects_once_they_are_removed() {
    let ((_folder, gallery), restored) = (gallery_of(40), TempDir::new().unwrap());
    gallery.backup(restored.path().join("store.db")).unwrap();
    let gallery = Gallery::open(restored.path()).unwrap();
    assert!((0..5).all(|finger| gallery.remove(&name(finger)).unwrap().wiped));
    drop(gallery);
    let bytes = fs::read(restored.path().join("store.db")).unwrap();
    let holds = |finger| {
        let piece = &print(finger, 0).template().to_bytes()[20..60];
        bytes.windows(piece.len()).any(|window| window == piece)
    };
    assert_eq!([0, 1, 2, 3, 4, 5].map(holds), [false, false, false, false, false, true]);
}

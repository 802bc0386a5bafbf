use ridgetree_formats::encode_png;

use crate::*;

/// Subjects 0 to 19 in the gallery `people`, and other impressions of their fingers in `again`.
fn office() -> Office {
    let office = Office::new();
    office.templates("first", 0..20, 0..1);
    office.templates("again", 0..20, 1..2);
    office.run("enroll people first --subject-from fvc", 0);
    office
}

#[test]
fn duplicates_are_found_and_then_merged_or_dismissed() {
    let office = office();
    assert_eq!(office.run("dedup people --fpir 1e-6 --review 1e-9 --new", 1).out, "");
    office.run("enroll people again/3_1.rtt --subject =1+1", 0);
    office.run("enroll people again/9_1.rtt --subject twin", 0);
    let csv = office.run("dedup people --csv", 0).out;
    assert!(csv.starts_with("group,subject,other,score,band\n") && csv.contains(",3,'=1+1,"), "{csv}");
    assert_eq!(csv.matches(",certain\n").count(), 2);

    office.run("merge people =1+1 3", 0);
    office.run("rename people twin zoë", 0);
    let found = office.run("dedup people --json", 0);
    assert!(found.field("other") == ["zoë"] && found.err.contains("searched 0 prints"), "{}", found.out);
    office.run("dedup people --not-duplicate zoë 9", 0);
    office.run("dedup people --restart", 1);
    assert_eq!(office.run("list people 3 --json", 0).field("prints"), [2]);

    office.run("enroll visitors again/12_1.rtt --subject guest", 0);
    assert_eq!(office.run("dedup visitors --against people --json", 0).field("other"), ["12"]);
}

#[test]
fn a_rename_or_merge_that_would_mix_people_up_is_refused() {
    let office = office();
    assert!(office.run("rename people 1 2", 2).err.contains("exists already"));
    assert!(office.run("merge people 1 nobody", 2).err.contains("no subject \"nobody\""));
    office.run("merge people 1 1", 2);
    assert_eq!(office.run("list people --json", 0).field("prints"), [1; 20]);
}

#[test]
fn a_unique_enrolment_refuses_a_known_finger() {
    let office = office();
    office.templates("new", 40..41, 0..2);
    let ended = office.run("enroll people again/4_1.rtt new --subject-from name --unique --json", 1);
    assert_eq!(ended.field("outcome"), ["duplicate", "enrolled", "duplicate"]);
    office.run("enroll people again/4_1.rtt --subject 4 --unique", 0);
}

#[test]
fn a_gallery_moves_through_an_export_or_a_backup() {
    let office = office();
    for way in ["export", "backup"] {
        office.run(&format!("{way} people {way}.file"), 0);
        assert!(office.run(&format!("{way} people {way}.file"), 2).err.contains("exists already"));
        for already in [0, 20] {
            assert_eq!(office.run(&format!("import {way} {way}.file --json"), 0).field("already_enrolled"), [already]);
        }
        assert_eq!(office.run(&format!("list {way}"), 0).out, office.run("list people", 0).out);
        assert_eq!(office.run(&format!("identify {way} again/3_1.rtt --json"), 0).field("match"), ["3"]);
    }
    assert!(office.run("import other first/0_0.rtt", 2).err.contains("0_0.rtt"));
    assert!(!office.path("other").exists());
}

#[test]
fn kept_images_are_extracted_again() {
    let (office, image) = (office(), SyntheticFinger::new(3, 0).image(0));
    fs::write(
        office.path("ann.png"),
        encode_png(image.pixels(), [image.width(), image.height()], image.dpi()).unwrap(),
    )
    .unwrap();
    office.run("enroll people ann.png --subject ann --keep-images", 0);
    let ended = office.run("reextract people --json", 0);
    assert!(ended.field("unchanged") == [1] && ended.field("without_image") == [20], "{}", ended.out);
}

#[test]
fn a_check_mends_the_index_and_names_what_the_store_lost() {
    let office = office();
    let flip = |file: PathBuf, place: &dyn Fn(&[u8]) -> usize| {
        let mut bytes = fs::read(&file).unwrap();
        let at = place(&bytes);
        bytes[at] ^= 1;
        fs::write(file, bytes).unwrap();
    };
    flip(office.path("people/index/tree/1-20-20.seg"), &|_| 100);
    assert_eq!(office.run("check people --json", 0).field("rebuilt_segments"), [1]);

    let template = fs::read(office.path("first/7_0.rtt")).unwrap();
    flip(office.path("people/store.db"), &|bytes| {
        bytes.windows(template.len()).position(|it| it == template).unwrap() + 30
    });
    assert!(office.run("check people", 2).err.contains("subject \"7\""));
    assert!(office.run("identify people again/7_1.rtt", 2).err.contains("damaged"));
}

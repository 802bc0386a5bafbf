use std::{fs, path::PathBuf};

use crate::sandbox::{Sandbox, finger};

/// Subjects 0 to 19 in the gallery `people`, and other impressions of their fingers in `again`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.templates("first", 0..20, 0..1);
    sandbox.templates("again", 0..20, 1..2);
    sandbox.run("enroll people first --subject-from fvc", 0);
    sandbox
}

#[test]
fn duplicates_are_found_and_then_merged_or_dismissed() {
    let sandbox = sandbox();
    assert_eq!(sandbox.run("dedup people --fpir 1e-6 --review-fpir 1e-9 --new", 1).out, "");
    sandbox.run("enroll people again/3_1.rtt --subject =1+1", 0);
    sandbox.run("enroll people again/9_1.rtt --subject twin", 0);
    let csv = sandbox.run("dedup people --csv", 0).out;
    assert!(csv.starts_with("group,subject,other,score,band\n") && csv.contains(",3,'=1+1,"), "{csv}");
    assert_eq!(csv.matches(",certain\n").count(), 2);

    sandbox.run("merge people =1+1 3", 0);
    sandbox.run("rename people twin zoë", 0);
    let found = sandbox.run("dedup people --json", 0);
    assert!(found.field("other") == ["zoë"] && found.err.contains("searched 0 prints"), "{}", found.out);
    assert_eq!(sandbox.run("not-duplicate people zoë 9 --json", 0).field("outcome"), ["not_duplicate"]);
    sandbox.run("dedup people --restart", 1);
    assert_eq!(sandbox.run("list people 3 --json", 0).field("prints"), [2]);

    sandbox.run("enroll visitors again/12_1.rtt --subject guest", 0);
    let found = sandbox.run("dedup visitors --against people --json", 0);
    assert!(found.field("other")[0] == "12" && found.err.contains("1 pair certain"), "{}", found.out);
    sandbox.run("not-duplicate visitors guest 12 --against people", 0);
    sandbox.run("dedup visitors --against people", 1);
}

#[test]
fn a_rename_or_merge_that_would_mix_people_up_is_refused() {
    let sandbox = sandbox();
    assert!(sandbox.run("rename people 1 2", 2).err.contains("exists already"));
    assert!(sandbox.run("merge people 1 nobody", 2).err.contains("no subject \"nobody\""));
    sandbox.run("merge people 1 1", 2);
    assert_eq!(sandbox.run("list people --json", 0).field("prints"), [1; 20]);
}

#[test]
fn a_unique_enrolment_refuses_a_known_finger() {
    let sandbox = sandbox();
    sandbox.templates("new", 40..41, 0..2);
    let ran = sandbox.run("enroll people again/4_1.rtt new --subject-from name --unique --json", 1);
    assert_eq!(ran.field("outcome"), ["duplicate", "enrolled", "duplicate"]);
    sandbox.run("enroll people again/4_1.rtt --subject 4 --unique", 0);
}

#[test]
fn a_gallery_moves_through_an_export_or_a_backup() {
    let sandbox = sandbox();
    for way in ["export", "backup"] {
        sandbox.run(&format!("{way} people {way}.file"), 0);
        assert!(sandbox.run(&format!("{way} people {way}.file"), 2).err.contains("exists already"));
        for already in [0, 20] {
            assert_eq!(sandbox.run(&format!("import {way} {way}.file --json"), 0).field("already_enrolled"), [already]);
        }
        assert_eq!(sandbox.run(&format!("list {way}"), 0).out, sandbox.run("list people", 0).out);
        assert_eq!(sandbox.run(&format!("identify {way} again/3_1.rtt --json"), 0).field("match"), ["3"]);
    }
    assert!(sandbox.run("import other first/0_0.rtt", 2).err.contains("0_0.rtt"));
    assert!(!sandbox.path("other").exists());
}

#[test]
fn kept_images_are_extracted_again() {
    let sandbox = sandbox();
    sandbox.picture("ann.png", &finger(1).image(0));
    sandbox.run("enroll people ann.png --subject ann --keep-images", 0);
    let ran = sandbox.run("reextract people --json", 0);
    assert!(ran.field("unchanged") == [1] && ran.field("without_image") == [20], "{}", ran.out);
}

#[test]
fn a_check_mends_the_index_and_names_what_the_store_lost() {
    let sandbox = sandbox();
    let flip = |file: PathBuf, place: &dyn Fn(&[u8]) -> usize| {
        let mut bytes = fs::read(&file).unwrap();
        let at = place(&bytes);
        bytes[at] ^= 1;
        fs::write(file, bytes).unwrap();
    };
    flip(sandbox.path("people/index/tree/1-20-20.seg"), &|_| 100);
    assert_eq!(sandbox.run("check people --json", 0).field("rebuilt_segments"), [1]);

    let template = fs::read(sandbox.path("first/7_0.rtt")).unwrap();
    flip(sandbox.path("people/store.db"), &|bytes| {
        bytes.windows(template.len()).position(|it| it == template).unwrap() + 30
    });
    assert!(sandbox.run("check people", 2).err.contains("subject \"7\""));
    assert!(sandbox.run("identify people again/7_1.rtt", 2).err.contains("damaged"));
}

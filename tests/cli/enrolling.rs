use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use crate::sandbox::{Sandbox, column, finger};

fn template(sandbox: &Sandbox, name: &str, number: usize, impression: u32) {
    sandbox.write(name, finger(number).template(impression).to_bytes());
}

#[test]
fn the_subject_comes_from_one_of_three_places_and_is_never_guessed() {
    let sandbox = Sandbox::new();
    template(&sandbox, "ann/van_dam_1.rtt", 1, 0);
    sandbox.write("ann/.DS_Store", "clutter");
    sandbox.run("enroll g ann", 2);
    sandbox.run("enroll g ann --subject x --subject-from name", 2);
    assert!(!sandbox.path("g").exists());
    for naming in ["--subject 李", "--subject-from name", "--subject-from folder", "--subject-from fvc"] {
        sandbox.run(&format!("enroll g ann {naming}"), 0);
    }
    assert_eq!(column(&sandbox.json("list g", 0), "subject"), ["李", "van_dam_1", "ann", "van_dam"]);

    let inside =
        sandbox.command("enroll ../g van_dam_1.rtt --subject-from folder").current_dir(sandbox.path("ann")).output();
    assert!(String::from_utf8(inside.unwrap().stdout).unwrap().contains("already enrolled"));
    template(&sandbox, "plain.rtt", 1, 1);
    assert!(sandbox.run("enroll g plain.rtt --subject-from fvc", 2).err.contains("plain.rtt"));
}

#[test]
fn each_outcome_has_its_exit_code() {
    let sandbox = Sandbox::with_gallery();
    assert_eq!(column(&sandbox.json("enroll g known/bob.png --subject bob", 0), "outcome"), ["already_enrolled"]);
    sandbox.write("few.xyt", "10 10 0\n50 60 90\n");
    let refused = sandbox.json("enroll g few.xyt in/1_1.png --subject bob", 1);
    assert_eq!(column(&refused, "outcome"), ["low_quality", "enrolled"]);
    assert!(refused[0]["reason"].as_str().unwrap().starts_with("too small"));
    sandbox.run("enroll g few.xyt --subject bob --min-quality 0", 0);
    assert_eq!(column(&sandbox.json("list g", 0), "prints"), ["3", "1"]);
}

#[test]
fn a_manifest_is_read_as_a_spreadsheet_saves_it() {
    let sandbox = Sandbox::new();
    template(&sandbox, "data/scans/a.rtt", 1, 0);
    template(&sandbox, "data/scans/b.rtt", 2, 0);
    let rows = "\u{feff}Staff;;\r\n;;\r\nSubject;Path;Finger\r\nZoë;scans\\a.rtt;Left Index\r\n;;\r\nZoë;scans\\b.rtt;toe\r\nZoë;scans/b.rtt;1\r\n";
    sandbox.write("data/list.csv", rows);
    let ran = sandbox.run("enroll g --manifest data/list.csv --json", 2);
    assert_eq!(column(&ran.lines(), "finger"), ["left-index", "null", "right-thumb"]);
    assert!(ran.err.contains("list.csv, row 6") && ran.err.contains("toe"), "{}", ran.err);
    assert_eq!(column(&sandbox.json("list g", 0), "prints"), ["2"]);

    assert!(sandbox.run("enroll other --manifest data/scans/a.rtt", 2).err.contains("no header"));
    assert!(!sandbox.path("other").exists());
}

#[test]
fn a_manifest_may_have_its_own_headings_and_lie_apart_from_its_files() {
    let sandbox = Sandbox::new();
    template(&sandbox, "scans/A.RTT", 1, 0);
    sandbox.write("office/list.csv", "Person ID,Scan\n007,a.rtt\n");
    let options = "--column 'subject=Person ID' --column path=scan --root scans";
    sandbox.run(&format!("enroll g --manifest office/list.csv {options}"), 0);
    assert_eq!(column(&sandbox.json(&format!("identify g --manifest office/list.csv {options}"), 0), "match"), ["007"]);
    sandbox.run(&format!("enroll g scans --subject ann {options}"), 2);
}

#[test]
fn a_gallery_inside_the_folder_that_is_read_is_passed_over() {
    let sandbox = Sandbox::new();
    template(&sandbox, "a.rtt", 1, 0);
    assert_eq!(column(&sandbox.json("enroll g . --subject-from name", 0), "path"), ["./a.rtt"]);
}

#[test]
fn what_a_killed_enrolment_acknowledged_is_kept_and_a_rerun_adds_the_rest() {
    const ROWS: usize = 9_000;
    let sandbox = Sandbox::new();
    sandbox.write("a.xyt", "10 10 0\n50 60 90\n90 20 200\n");
    sandbox
        .write("list.csv", (0..ROWS).fold("path,subject\n".to_owned(), |rows, row| rows + &format!("a.xyt,s{row}\n")));
    let line = "enroll g --manifest list.csv --min-quality 0";
    // The pipe fills up, so the process is still running when it is killed.
    let mut child = sandbox.command(&format!("{line} --json")).stdout(Stdio::piped()).spawn().unwrap();
    let mut acknowledged = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(acknowledged.by_ref().take(100).count(), 100);
    child.kill().unwrap();
    child.wait().unwrap();

    let rerun = sandbox.json(line, 0);
    assert_eq!(column(&rerun, "subject"), (0..ROWS).map(|row| format!("s{row}")).collect::<Vec<_>>());
    assert!(
        rerun[..100].iter().all(|line| line["outcome"] == "already_enrolled")
            && rerun[ROWS - 1]["outcome"] == "enrolled"
    );
    assert_eq!(sandbox.json("info g", 0)[0]["prints"], ROWS);
}

use std::{
    fs,
    os::unix::{fs::MetadataExt, process::CommandExt},
    process::Stdio,
};

use crate::sandbox::{BINARY, Ran, Sandbox};

/// The user `nobody`.
const UNPRIVILEGED: u32 = 65_534;

#[test]
fn processes_that_enrol_and_search_at_once_see_what_was_acknowledged() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for share in 0..3 {
            let sandbox = &sandbox;
            scope.spawn(move || {
                for first in (share * 30..(share + 1) * 30).step_by(6) {
                    sandbox.templates(&format!("in{first}"), first..first + 6, 0..1);
                    let enrolled = sandbox.run(&format!("enroll people in{first} --subject-from fvc --json"), 0);
                    let found = sandbox.run(&format!("identify people in{first} --json"), 0);
                    assert_eq!(found.field("match"), enrolled.field("subject"));
                }
            });
        }
    });
    assert_eq!(sandbox.run("check people --json", 0).field("prints"), [90]);
}

#[test]
fn a_read_only_gallery_is_searched_even_when_its_index_is_behind_or_damaged() {
    let sandbox = Sandbox::new();
    sandbox.templates("in", 0..30, 0..1);
    sandbox.templates("late", 30..32, 0..1);
    sandbox.run("enroll people in --subject-from fvc", 0);
    sandbox.run("enroll people late --subject-from fvc", 0);
    let segment = sandbox.path("people/index/tree/1-30-30.seg");
    let mut bytes = fs::read(&segment).unwrap();
    let half = bytes.len() / 2;
    bytes[..half].fill(0);
    fs::write(segment, bytes).unwrap();

    // Permissions do not bind root, so root hands the work to another user, who needs a binary within reach.
    fs::copy(BINARY, sandbox.path("ridgetree")).unwrap();
    let chmod = |mode| assert!(sandbox.program("chmod", &format!("-R {mode} .")).status().unwrap().success());
    let run = |line| {
        let mut command = sandbox.program(sandbox.path("ridgetree"), line);
        if sandbox.path("ridgetree").metadata().unwrap().uid() == 0 {
            command.uid(UNPRIVILEGED).gid(UNPRIVILEGED);
        }
        // A child of another test may hold the fresh copy open for a moment, between its fork and its exec.
        let attempts = std::iter::repeat_with(|| command.stdin(Stdio::null()).output());
        Ran::from(attempts.take(1000).flatten().next().unwrap())
    };
    chmod("a+rX,a-w");
    let (found, refused, checked) =
        (run("identify people in/4_0.rtt late --json"), run("remove people 4"), run("check people"));
    chmod("u+w");
    assert_eq!(found.field("match"), ["4", "30", "31"], "{}", found.err);
    assert!(refused.code == 2 && refused.err.contains("read-only"), "{}", refused.err);
    assert_eq!(checked.code, 0, "{}", checked.err);
}

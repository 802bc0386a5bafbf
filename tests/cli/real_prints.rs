//! Real prints, which cannot ship with the project: `RIDGETREE_SHARED` names the folder that holds them.

use std::{env, path::PathBuf};

use crate::sandbox::{Sandbox, column};

/// A path in that folder, quoted for a command line.
fn shared(path: &str) -> Option<String> {
    let beside = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared"));
    let shared = env::var_os("RIDGETREE_SHARED").map(PathBuf::from).or(beside.is_dir().then_some(beside));
    if shared.is_none() {
        println!("skipped: no folder of real prints");
    }
    Some(shell_words::quote(shared?.join(path).canonicalize().unwrap().to_str()?).into_owned())
}

#[test]
fn real_fingers_are_found_by_their_other_impressions_and_strangers_are_not() {
    let Some(set) = shared("prints/fvc2002-db1") else { return };
    let sandbox = Sandbox::new();
    let known: Vec<String> = (101..=108).map(|finger| format!("{set}/{finger}_1.tif")).collect();
    sandbox.run(&format!("enroll g {} --subject-from fvc", known.join(" ")), 0);
    let lines = sandbox.json(&format!("identify g {set}"), 1);
    let answers = column(&lines, "probe").into_iter().zip(column(&lines, "match"));
    let found: Vec<_> = answers.filter(|(_, found)| found != "null").collect();
    assert!(found.iter().all(|(probe, found)| probe.contains(&format!("/{found}_"))), "{found:?}");
    assert!(found.len() >= 61, "{} of 64", found.len());
}

#[test]
fn a_cards_plain_fingers_match_its_rolled_ones() {
    let Some(card) = shared("formats/ansi-nist/type-4-tpcard.an2") else { return };
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json(&format!("enroll g {card} --subject card"), 0).len(), 20);
    let written = column(&sandbox.json(&format!("extract {card} --out out"), 0), "out");
    let (rolled, plain) = written.split_at(10);
    for name in rolled {
        let same = name.replace(".rtt", "-2.rtt");
        assert!(plain.contains(&same), "{name}");
        assert_eq!(sandbox.try_run(&format!("compare {name} {same}")).code, 0, "{name}");
    }
}

use serde_json::json;

use crate::sandbox::{Sandbox, column, drawn, finger, pixel};

#[test]
fn identify_answers_each_file_in_order_with_every_field() {
    let sandbox = Sandbox::with_gallery();
    let lines = sandbox.json("identify g in/2_1.png missing.png in", 2);
    assert_eq!(column(&lines, "probe"), ["in/2_1.png", "missing.png", "in/1_1.png", "in/2_1.png", "in/3_1.png"]);
    assert_eq!(column(&lines, "outcome"), ["match", "error", "match", "match", "no_match"]);
    assert_eq!(column(&lines, "match"), ["carol", "null", "bob", "carol", "null"]);
    for line in &lines {
        assert!(["threshold", "quality", "extract_ms", "search_ms"].iter().all(|field| line.get(field).is_some()));
        assert!(line["candidates"].is_array());
    }
    assert!(lines[1]["error"].as_str().unwrap().contains("missing.png"));
    sandbox.run("identify g in", 1);
    let table = sandbox.run("identify g in/1_1.png", 0).out;
    assert!(table.starts_with("PROBE") && table.contains("match    bob"), "{table}");
}

#[test]
fn every_way_of_asking_gives_the_same_score() {
    let sandbox = Sandbox::with_gallery();
    let score = &sandbox.json("compare known/bob.png in/1_1.png", 0)[0]["score"];
    assert_eq!(&sandbox.json("compare in/1_1.png known/bob.png", 0)[0]["score"], score);
    assert_eq!(&sandbox.json("verify g bob in/1_1.png", 0)[0]["score"], score);
    for options in ["", "--method exhaustive", "--threads 1", "--effort 4 --fpir 0.01"] {
        let line = &sandbox.json(&format!("identify g in/1_1.png --top 1 {options}"), 0)[0];
        assert_eq!(line["candidates"], json!([{"subject": "bob", "score": score}]), "{options}");
    }
}

#[test]
fn another_finger_is_no_match() {
    let sandbox = Sandbox::with_gallery();
    assert_eq!(column(&sandbox.json("compare known/bob.png in/2_1.png", 1), "outcome"), ["no_match"]);
    assert_eq!(column(&sandbox.json("verify g bob in", 1), "outcome"), ["match", "no_match", "no_match"]);
    assert!(sandbox.run("verify g nobody in", 2).err.contains("nobody"));
    assert_eq!(column(&sandbox.json("compare known/bob.png missing.png", 2), "outcome"), ["error"]);
}

#[test]
fn a_scrap_of_a_stranger_is_inconclusive_and_says_why() {
    let (sandbox, whole) = (Sandbox::with_gallery(), finger(3).image(1));
    let scrap =
        drawn([80; 2], whole.dpi(), |x, y| pixel(&whole, whole.width() / 2 + x - 40, whole.height() / 2 + y - 40));
    sandbox.picture("scrap.png", &scrap);
    let line = &sandbox.json("identify g scrap.png", 1)[0];
    assert!(line["outcome"] == "inconclusive" && line["reason"].as_str().unwrap().starts_with("too small"), "{line}");
}

#[test]
fn several_files_make_one_query() {
    let sandbox = Sandbox::with_gallery();
    sandbox.run("enroll g in/3_1.png --subject bob", 0);
    sandbox.picture("3_2.png", &finger(3).image(2));
    let score = |line: &str| sandbox.json(line, 0)[0]["candidates"][0]["score"].as_f64().unwrap();
    let both = score("identify g in/1_1.png 3_2.png --together");
    assert!(both > score("identify g in/1_1.png") && both > score("identify g 3_2.png"));

    sandbox.write("queries.csv", "path,subject\nin/1_1.png,first\nin/2_1.png,second\n3_2.png,first\n");
    let lines = sandbox.json("identify g --manifest queries.csv", 0);
    assert_eq!([column(&lines, "query"), column(&lines, "match")], [["first", "second"], ["bob", "carol"]]);
    assert_eq!(lines[0]["candidates"][0]["score"], both);
    assert_eq!(column(&sandbox.json("identify g in/1_1.png missing.png --together", 2), "match"), ["bob"]);
}

#[test]
fn what_is_removed_is_not_found() {
    let sandbox = Sandbox::with_gallery();
    assert_eq!(column(&sandbox.json("remove g nobody bob", 2), "outcome"), ["error", "removed"]);
    assert_eq!(column(&sandbox.json("identify g in", 1), "match"), ["null", "carol", "null"]);
    let print = &sandbox.json("list g --prints", 0)[0]["print"];
    sandbox.run(&format!("remove g --print {print}"), 0);
    assert_eq!(sandbox.json("info g", 0)[0]["subjects"], 0);
    assert_eq!(sandbox.json("identify g in/2_1.png", 1)[0]["candidates"], json!([]));
}

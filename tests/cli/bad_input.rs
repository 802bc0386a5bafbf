use std::fs::{self, File};

use crate::sandbox::{Sandbox, drawn, finger};

#[test]
fn each_bad_file_is_named_with_its_cause_and_the_batch_goes_on() {
    let sandbox = Sandbox::with_gallery();
    sandbox.picture("blank.png", &drawn([300; 2], [500.0; 2], |_, _| 255));
    sandbox.picture("dot.png", &drawn([1; 2], [500.0; 2], |_, _| 0));
    sandbox.write("cut.png", &sandbox.read("in/1_1.png")[..3000]);
    sandbox.write("cut.rtt", &finger(1).template(0).to_bytes()[..200]);
    sandbox.write("wide.pgm", "P5 50000 50000 255 ");
    sandbox.write("words.png", "Dear Sir,\n");
    sandbox.write("empty.tif", "");
    File::create(sandbox.path("huge.png")).unwrap().set_len(1 << 30).unwrap();
    fs::create_dir(sandbox.path("hollow")).unwrap();
    let bad = [
        ("blank.png", "blank"),
        ("dot.png", "no fingerprint"),
        ("cut.png", "truncated"),
        ("cut.rtt", "truncated"),
        ("wide.pgm", "over the limit"),
        ("words.png", "not an image"),
        ("empty.tif", "empty"),
        ("huge.png", "too large"),
        ("hollow", "no files"),
        ("missing.png", "os error 2"),
    ];
    let names = bad.map(|(name, _)| name).join(" ");

    let before = sandbox.json("info g", 0);
    sandbox.run(&format!("enroll g {names} --subject x --min-quality 0"), 2);
    assert_eq!(sandbox.json("info g", 0), before);
    for command in ["identify g", "verify g bob", "extract --out out", "enroll g --subject bob"] {
        let ran = sandbox.run(&format!("{command} {names} in/1_1.png --json"), 2);
        let lines = ran.lines();
        assert!(lines.len() == bad.len() + 1 && lines[bad.len()]["error"].is_null(), "{command}");
        for ((name, cause), line) in bad.iter().zip(&lines) {
            let error = line["error"].as_str().unwrap();
            let (file, rest) = error.split_once(": ").unwrap();
            assert!(
                line["outcome"] == "error" && file == *name && rest.contains(cause) && ran.err.contains(error),
                "{line}"
            );
        }
    }
}

#[test]
fn a_folder_that_is_no_gallery_is_left_alone() {
    let sandbox = Sandbox::with_gallery();
    for line in ["identify none in", "list none", "info none", "remove none bob", "enroll in known --subject x"] {
        assert!(sandbox.run(line, 2).err.contains("not a gallery"), "{line}");
    }
    assert!(!sandbox.path("none").exists() && fs::read_dir(sandbox.path("in")).unwrap().count() == 3);
}

#[cfg(unix)]
#[test]
fn a_file_name_cannot_command_the_terminal() {
    let sandbox = Sandbox::with_gallery();
    sandbox.write("odd/\u{1b}[2J\n.png", "?");
    let ran = sandbox.run("identify g odd", 2);
    assert!([ran.out, ran.err].iter().all(|text| text.contains("\\u{1b}[2J\\n.png") && !text.contains('\u{1b}')));
}

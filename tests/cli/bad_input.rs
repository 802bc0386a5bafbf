use std::fs::{self, File};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::sandbox::{Sandbox, column, drawn, finger};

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
fn a_picture_with_no_fingerprint_neither_enrolls_nor_matches_itself() {
    let (sandbox, mut random) = (Sandbox::with_gallery(), Pcg64::seed_from_u64(1));
    let blots: Vec<u8> = (0..100 * 100).map(|_| random.random()).collect();
    let wave = |pixels: f32| (128.0 + 100.0 * (pixels * 0.7).sin()) as u8;
    type Pattern<'a> = &'a mut dyn FnMut(usize, usize) -> u8;
    let pictures: [(&str, Pattern); 6] = [
        ("noise", &mut |_, _| random.random()),
        ("blots", &mut |x, y| blots[y / 4 * 100 + x / 4]),
        ("slope", &mut |x, y| ((x + y) / 4) as u8),
        ("squares", &mut |x, y| if (x / 6 + y / 6) % 2 == 0 { 0 } else { 255 }),
        ("stripes", &mut |x, y| wave(0.8 * x as f32 + 0.6 * y as f32)),
        ("rings", &mut |x, y| wave((x as f32 - 200.0).hypot(y as f32 - 200.0))),
    ];
    for (name, pixel) in pictures {
        sandbox.picture(&format!("other/{name}.png"), &drawn([400; 2], [500.0; 2], pixel));
        assert_ne!(sandbox.try_run(&format!("compare other/{name}.png other/{name}.png")).code, 0, "{name}");
    }
    let enrolled = sandbox.json("enroll g other --subject-from name --min-quality 0", 2);
    assert_eq!(column(&enrolled, "outcome"), ["error"; 6]);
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

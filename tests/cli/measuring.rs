//! `synth` and `eval`.

use std::fs;

use crate::sandbox::Sandbox;

#[test]
fn a_picture_finds_its_finger_in_a_gallery_of_templates() {
    let sandbox = Sandbox::new();
    let line = |arguments| sandbox.json(arguments, 0).remove(0);
    assert_eq!(line("synth --fingers 5 --gallery people --seed 3")["prints"], 5);
    assert_eq!(line("synth --fingers 7 --gallery people --seed 3")["prints"], 2);
    assert_eq!(line("synth --fingers 7 --gallery people --seed 4")["prints"], 7);
    assert_eq!(line("info people")["subjects"], 14);

    line("synth --first 6 --fingers 1 --impressions 2 --images --out probes --seed 3");
    assert_eq!(line("identify people probes/synth3-0000006_2.png")["match"], "synth3-0000006");
}

#[test]
fn many_files_go_into_small_folders_whatever_the_threads() {
    let sandbox = Sandbox::new();
    for threads in [1, 3] {
        sandbox.run(
            &format!("synth --paper --first 2 --fingers 3 --impressions 700 --out {threads} --threads {threads}"),
            0,
        );
    }
    assert_eq!(["1/0000", "1/0001"].map(|name| fs::read_dir(sandbox.path(name)).unwrap().count()), [700, 1400]);
    assert_eq!(sandbox.read("1/0001/paper0-0000004_700.rtt"), sandbox.read("3/0001/paper0-0000004_700.rtt"));
}

#[test]
fn bad_settings_are_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        ("synth --fingers 2 --out x --shift 3", "--paper"),
        ("synth --fingers 2 --out x --paper --missing NaN", "from 0 to 1"),
        ("synth --fingers 99999999 --out x", "--gallery"),
        ("eval .", "no prints named"),
        ("eval nowhere", "nowhere"),
    ] {
        assert!(sandbox.run(arguments, 2).err.contains(cause), "{arguments}");
    }
    assert_eq!(fs::read_dir(sandbox.path(".")).unwrap().count(), 0);
}

#[test]
fn eval_goes_on_past_a_bad_file_and_names_it() {
    let sandbox = Sandbox::new();
    sandbox.run("synth --fingers 4 --impressions 2 --out set", 0);
    assert_eq!(sandbox.json("eval set --run search", 0)[0]["search.rank1_miss"], 0.0);

    sandbox.write("set/synth0-0000001_2.rtt", "");
    let ran = sandbox.run("eval set --run search --json", 2);
    assert_eq!(ran.lines()[0]["search.rank1_miss"], 25.0);
    assert!(ran.err.contains("synth0-0000001_2.rtt"), "{}", ran.err);
    let page = String::from_utf8(sandbox.read("ridgetree-report/report.html")).unwrap();
    assert!(page.contains("<svg") && page.contains("<td>25.00"));
}

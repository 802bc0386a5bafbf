//! `synth` and `eval`, through the real binary.

use std::{fs, path::Path, process::Command};

use serde_json::Value;

/// The exit code, the first line of standard output as JSON, and standard error.
fn run(folder: &Path, arguments: &str) -> (i32, Value, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ridgetree"));
    let output = command.current_dir(folder).args(arguments.split(' ')).arg("--json").output().unwrap();
    let line = output.stdout.split(|&byte| byte == b'\n').next().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(line).unwrap_or_default(), errors)
}

#[test]
fn a_picture_finds_its_finger_in_a_gallery_of_templates() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments| run(folder.path(), arguments);
    assert_eq!(run("synth --fingers 5 --gallery people --seed 3").1["prints"], 5);
    assert_eq!(run("synth --fingers 7 --gallery people --seed 3").1["prints"], 2);
    assert_eq!(run("synth --fingers 7 --gallery people --seed 4").1["prints"], 7);
    assert_eq!(run("info people").1["subjects"], 14);

    run("synth --first 6 --fingers 1 --impressions 2 --images --out probes --seed 3");
    assert_eq!(run("identify people probes/synth3-0000006_2.png").1["match"], "synth3-0000006");
}

#[test]
fn many_files_go_into_small_folders_whatever_the_threads() {
    let folder = tempfile::tempdir().unwrap();
    for threads in [1, 3] {
        let arguments =
            format!("synth --paper --first 2 --fingers 3 --impressions 700 --out {threads} --threads {threads}");
        assert_eq!(run(folder.path(), &arguments).0, 0);
    }
    assert_eq!(["1/0000", "1/0001"].map(|name| fs::read_dir(folder.path().join(name)).unwrap().count()), [700, 1400]);
    let read = |threads: &str| fs::read(folder.path().join(threads).join("0001/paper0-0000004_700.rtt")).unwrap();
    assert_eq!(read("1"), read("3"));
}

#[test]
fn bad_settings_are_refused_before_anything_is_written() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, cause) in [
        ("synth --fingers 2 --out x --shift 3", "--paper"),
        ("synth --fingers 2 --out x --paper --missing NaN", "from 0 to 1"),
        ("synth --fingers 99999999 --out x", "--gallery"),
        ("eval .", "no prints named"),
        ("eval nowhere", "nowhere"),
    ] {
        let (code, _, errors) = run(folder.path(), arguments);
        assert!(code == 2 && errors.contains(cause), "{arguments}: {errors}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn eval_goes_on_past_a_bad_file_and_names_it() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "synth --fingers 4 --impressions 2 --out set");
    let (code, figures, _) = run(folder.path(), "eval set --run search");
    assert_eq!((code, figures["search.rank1_miss"].as_f64()), (0, Some(0.0)));

    fs::write(folder.path().join("set/synth0-0000001_2.rtt"), "").unwrap();
    let (code, figures, errors) = run(folder.path(), "eval set --run search");
    assert_eq!((code, figures["search.rank1_miss"].as_f64()), (2, Some(25.0)));
    assert!(errors.contains("synth0-0000001_2.rtt"), "{errors}");
    let page = fs::read_to_string(folder.path().join("ridgetree-report/report.html")).unwrap();
    assert!(page.contains("<svg") && page.contains("<td>25.00"));
}

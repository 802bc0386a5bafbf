use crate::sandbox::{Sandbox, column};

#[test]
fn the_demo_finds_everyone_but_the_stranger_and_can_be_run_again() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("demo", 0).out.contains("$ ridgetree identify"));
    let lines = sandbox.json("demo", 0);
    let searches: Vec<_> = lines.into_iter().filter(|line| line.get("probe").is_some()).collect();
    assert_eq!(searches.len(), 14);
    for (probe, found) in column(&searches, "probe").iter().zip(column(&searches, "match")) {
        assert!(probe.contains(if found == "null" { "stranger" } else { &found }), "{probe}: {found}");
    }
    assert!(sandbox.run("demo --out .", 2).err.contains("other files"));
}

#[test]
fn an_option_out_of_range_is_refused_before_any_work() {
    let sandbox = Sandbox::new();
    for option in ["--fpir 0", "--effort nan", "--dpi 72", "--finger 99", "--raw 0x9", "--threads 0"] {
        let err = sandbox.run(&format!("identify g a.png {option}"), 2).err;
        assert!(err.contains("invalid value") && err.contains(option.split(' ').next().unwrap()), "{err}");
    }
}

#[test]
fn completions_and_man_pages_know_the_options() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(sandbox.run(&format!("completions {shell}"), 0).out.contains("subject-from"));
    }
    assert!(sandbox.run("man", 0).out.contains("identify"));
    sandbox.run("man --out pages", 0);
    assert!(String::from_utf8(sandbox.read("pages/ridgetree-identify.1")).unwrap().contains("fpir"));
}

#[cfg(target_os = "linux")]
#[test]
fn one_thread_means_one() {
    let sandbox = Sandbox::with_gallery();
    sandbox
        .write("list.csv", (0..400).fold("path,subject\n".to_owned(), |rows, row| rows + &format!("a.rtt,s{row}\n")));
    sandbox.write("a.rtt", crate::sandbox::finger(1).template(0).to_bytes());
    for line in ["enroll g --manifest list.csv", "identify g in in --method exhaustive", "identify g in in"] {
        let quiet = std::process::Stdio::null;
        let mut child =
            sandbox.command(&format!("{line} --threads 1")).stdout(quiet()).stderr(quiet()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            assert!(std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count() <= 1, "{line}");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
}

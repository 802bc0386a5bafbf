//! Kills, failed writes and power cuts. `RIDGETREE_TRIALS=1000` makes that many kills, and tries every write and sync.

use std::{collections::BTreeMap, fs, process::Stdio, time::Instant};

use rand::SeedableRng;
use rand_pcg::Pcg64;
use ridgetree::{Gallery, SearchOptions};

use crate::{
    disk::{self, Disk},
    sandbox::{BINARY, KILLED, Ran, Sandbox},
};

/// Subjects 0 to 19 have one print. The folder `new` and the file `export` have two for each of 20 to 29.
const JOBS: [&str; 5] = [
    "enroll people new --subject-from fvc --json",
    "import people export --json",
    "remove people 3 --json",
    "remove people 3 --now --json",
    "merge people 3 4 --json",
];

/// The calls that change a file.
const WRITES: [&str; 8] = ["pwrite64", "write", "fsync", "fdatasync", "ftruncate", "unlink", "renameat", "mkdir"];

/// Each subject's number of prints.
type Census = BTreeMap<String, usize>;

fn trials() -> Option<usize> {
    std::env::var("RIDGETREE_TRIALS").ok().map(|trials| trials.parse().unwrap())
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.templates("old", 0..20, 0..1);
    sandbox.templates("new", 20..30, 0..2);
    for line in ["enroll start old --subject-from fvc", "enroll other new --subject-from fvc", "export other export"] {
        sandbox.run(line, 0);
    }
    sandbox
}

fn census(gallery: &Gallery) -> Census {
    gallery.subjects().map(Result::unwrap).map(|subject| (subject.name, subject.prints.len())).collect()
}

impl Sandbox {
    fn reset(&self) {
        let _ = fs::remove_dir_all(self.path("people"));
        assert!(self.program("cp", "-R start people").status().unwrap().success());
    }

    fn with_strace(self) -> Option<Self> {
        let works = self.program("strace", "-o trace true").status().is_ok_and(|status| status.success());
        if !works {
            println!("skipped: strace cannot run here");
        }
        works.then_some(self)
    }

    /// Leaves the calls in the file `trace`.
    fn traced(&self, job: &str, options: &str) -> Ran {
        let mut command = self.program("strace", &format!("-o trace {options}"));
        Ran::from(command.arg(BINARY).args(job.split(' ')).args(["--threads", "1"]).output().unwrap())
    }

    /// The subjects before a job and after it.
    fn rehearse(&self, job: &str) -> [Census; 2] {
        self.reset();
        self.run(job, 0);
        ["start", "people"].map(|name| census(&Gallery::open(self.path(name)).unwrap()))
    }

    /// The gallery must be sound, hold what was acknowledged, and have no subject half done.
    fn inspect(&self, job: &str, ran: &Ran, [before, after]: &[Census; 2], story: &str) {
        let story = format!("{job}, {story}: {}{}", ran.out, ran.err);
        assert!(matches!(ran.code, KILLED | 0 | 2), "{story}");
        let open = if before.is_empty() { Gallery::open_or_create } else { Gallery::open };
        let gallery = open(self.path("people")).expect(&story);
        let now = census(&gallery);
        let acknowledged = ran.field("outcome").iter().any(|outcome| outcome != "error");
        if job.starts_with("enroll") {
            assert!(before.keys().all(|name| now.contains_key(name)), "{story}");
            assert!(now.iter().all(|(name, prints)| after[name] == *prints), "{story}");
            assert!(ran.field("subject").iter().all(|name| now.contains_key(name.as_str().unwrap())), "{story}");
        } else {
            assert!(now == *after || now == *before && !acknowledged, "{story}");
        }
        for (name, file) in [("7", "old/7_0.rtt"), ("29", "new/29_1.rtt")] {
            let found = gallery.identify(&ridgetree::read(self.path(file)).unwrap(), &SearchOptions::default());
            assert_eq!(found.expect(&story).subject.as_deref(), now.contains_key(name).then_some(name), "{story}");
        }
        assert_eq!(gallery.check().expect(&story).faults, [""; 0], "{story}");
    }
}

#[test]
fn a_kill_at_any_moment_loses_nothing() {
    let (sandbox, each, mut killed) = (sandbox(), trials().unwrap_or(25).div_ceil(JOBS.len()), 0);
    for job in JOBS {
        let states = sandbox.rehearse(job);
        sandbox.reset();
        let started = Instant::now();
        sandbox.run(job, 0);
        let duration = started.elapsed();
        // A job that ends before its kill is inspected too, but is not counted.
        for step in (0..20 * each).map(|step| (step as f64 * std::f64::consts::GOLDEN_RATIO).fract()) {
            sandbox.reset();
            let mut child = sandbox.command(job).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            std::thread::sleep(duration.mul_f64(step));
            child.kill().unwrap();
            let ran = Ran::from(child.wait_with_output().unwrap());
            sandbox.inspect(job, &ran, &states, "killed");
            killed += usize::from(ran.code == KILLED);
            if ran.code == KILLED && killed % each == 0 {
                break;
            }
        }
    }
    println!("{killed} kills");
    assert!(killed > 0);
}

#[test]
fn a_failure_or_a_kill_at_any_write_loses_nothing() {
    let Some(sandbox) = sandbox().with_strace() else { return };
    let traced = |job, options: &str| {
        sandbox.reset();
        sandbox.traced(job, &format!("-f {options}"))
    };
    let (stride, mut turn, mut injected) = (if trials().is_some() { 1 } else { 13 }, 0, 0);
    for job in JOBS {
        let states = sandbox.rehearse(job);
        traced(job, "");
        let trace = fs::read_to_string(sandbox.path("trace")).unwrap();
        for call in WRITES {
            for nth in 1..=trace.matches(&format!(" {call}(")).count() {
                // A full disk stays full, while another error may pass.
                for fault in [
                    format!("error=ENOSPC:when={nth}+"),
                    format!("error=EIO:when={nth}"),
                    format!("signal=KILL:when={nth}"),
                ] {
                    turn += 1;
                    if turn % stride == 0 {
                        let options = format!("-e trace={call} -e inject={call}:{fault}");
                        sandbox.inspect(job, &traced(job, &options), &states, &options);
                        injected += 1;
                    }
                }
            }
        }
    }
    println!("{injected} faults");
    assert!(injected > 0);
}

#[test]
fn a_power_cut_at_any_write_loses_nothing() {
    let Some(sandbox) = sandbox().with_strace() else { return };
    let (stride, mut turn, mut random) = (if trials().is_some() { 1 } else { 13 }, 0, Pcg64::seed_from_u64(1));
    let root = sandbox.path("").canonicalize().unwrap().join("people");
    // The first job runs once more, with no gallery there yet.
    for (job, is_new) in JOBS.map(|job| (job, false)).into_iter().chain([(JOBS[0], true)]) {
        let mut states = sandbox.rehearse(job);
        sandbox.reset();
        if is_new {
            fs::remove_dir_all(&root).unwrap();
            states[0].clear();
        }
        let (mut disk, mut careless) = (Disk::of(&root), Disk::of(&root));
        let whole = sandbox.traced(job, disk::STRACE_OPTIONS);
        for (number, call) in fs::read_to_string(sandbox.path("trace")).unwrap().lines().enumerate() {
            if !call.contains("sync(") {
                careless.apply(call);
            }
            let printed = disk.output.len();
            if !disk.apply(call) {
                continue;
            }
            for chance in [0.0, 0.5, 0.9, 0.99] {
                turn += 1;
                if turn % stride == 0 || disk.output.len() > printed {
                    disk.cut(chance, &mut random);
                    let ran =
                        Ran { code: KILLED, out: String::from_utf8(disk.output.clone()).unwrap(), err: String::new() };
                    sandbox.inspect(job, &ran, &states, &format!("cut after call {number}, keeping {chance}"));
                }
            }
        }
        assert!(whole.code == 0 && disk.output == whole.out.as_bytes(), "{job}: {}", whole.err);
        // The model is no use unless it would show missing syncs.
        careless.cut(0.0, &mut random);
        assert_eq!(census(&Gallery::open_or_create(&root).unwrap()), states[0]);
    }
    println!("{} power cuts", turn / stride);
}

//! A registry's daily work and its bad days, through the real binary, on made-up fingers.

#[cfg(unix)]
mod crashes;
#[cfg(unix)]
mod sharing;
mod voting;
mod work;

use std::{
    fs,
    ops::Range,
    path::PathBuf,
    process::{Command, Output},
};

use ridgetree_synth::SyntheticFinger;
use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_ridgetree");

/// A folder to work in.
struct Office(TempDir);

/// How a command ended.
struct Ended {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Office {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes `<folder>/<finger>_<impression>.rtt` for each finger and impression.
    fn templates(&self, folder: &str, fingers: Range<u64>, impressions: Range<u32>) {
        fs::create_dir_all(self.path(folder)).unwrap();
        for number in fingers {
            let finger = SyntheticFinger::new(11, number);
            for impression in impressions.clone() {
                let file = self.path(&format!("{folder}/{number}_{impression}.rtt"));
                fs::write(file, finger.template(impression).to_bytes()).unwrap();
            }
        }
    }

    /// `program` with the words of `line`.
    fn command(&self, program: impl AsRef<std::ffi::OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(line.split(' ').filter(|word| !word.is_empty())).current_dir(self.0.path());
        command
    }

    #[track_caller]
    fn run(&self, line: &str, code: i32) -> Ended {
        let ended = Ended::from(self.command(BINARY, line).output().unwrap());
        assert_eq!(ended.code, Some(code), "{line}: {}{}", ended.out, ended.err);
        ended
    }
}

impl From<Output> for Ended {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Ended {
    /// One field of every whole line of JSON.
    fn field(&self, name: &str) -> Vec<Value> {
        let whole = self.out.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole.map(|line| serde_json::from_str::<Value>(line).unwrap()[name].take()).collect()
    }
}

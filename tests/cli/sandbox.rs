//! A temporary folder to run `ridgetree` in.

use std::{
    ffi::OsStr,
    fs,
    ops::Range,
    path::PathBuf,
    process::{Command, Output},
    sync::{LazyLock, OnceLock},
};

use ridgetree::Image;
use ridgetree_formats::encode_png;
use ridgetree_synth::SyntheticFinger;
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ridgetree");

/// Stands for the exit code of a process that a signal ended.
pub const KILLED: i32 = -1;

pub struct Sandbox(TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// Growing a finger takes long enough to be worth doing once.
pub fn finger(number: usize) -> &'static SyntheticFinger {
    static FINGERS: LazyLock<[OnceLock<SyntheticFinger>; 8]> = LazyLock::new(Default::default);
    FINGERS[number].get_or_init(|| SyntheticFinger::new(1, number as u64))
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With the gallery `g`, where finger 1 is `bob` and finger 2 is `carol`, and `in/<finger>_1.png` for fingers 1 to 3.
    pub fn with_gallery() -> Self {
        let sandbox = Self::new();
        sandbox.picture("known/bob.png", &finger(1).image(0));
        sandbox.picture("known/carol.png", &finger(2).image(0));
        (1..=3).for_each(|number| sandbox.picture(&format!("in/{number}_1.png"), &finger(number).image(1)));
        sandbox.run("enroll g known --subject-from name", 0);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn picture(&self, name: &str, image: &Image) {
        self.write(name, encode_png(image.pixels(), [image.width(), image.height()], image.dpi()).unwrap());
    }

    /// Writes `<folder>/<finger>_<impression>.rtt` for each finger and impression.
    pub fn templates(&self, folder: &str, fingers: Range<u64>, impressions: Range<u32>) {
        for number in fingers {
            let finger = SyntheticFinger::new(11, number);
            for impression in impressions.clone() {
                self.write(&format!("{folder}/{number}_{impression}.rtt"), finger.template(impression).to_bytes());
            }
        }
    }

    pub fn program(&self, program: impl AsRef<OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(shell_words::split(line).unwrap()).current_dir(&self.0);
        command
    }

    pub fn command(&self, line: &str) -> Command {
        self.program(BINARY, line)
    }

    pub fn try_run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    /// Runs a command line and checks its exit code.
    #[track_caller]
    pub fn run(&self, line: &str, code: i32) -> Ran {
        let ran = self.try_run(line);
        assert_eq!(ran.code, code, "{line}\n{}{}", ran.out, ran.err);
        ran
    }

    #[track_caller]
    pub fn json(&self, line: &str, code: i32) -> Vec<Value> {
        self.run(&format!("{line} --json"), code).lines()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or(KILLED), out, err }
    }
}

impl Ran {
    /// One field of every line that was printed whole.
    pub fn field(&self, name: &str) -> Vec<Value> {
        let whole = self.out.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole.map(|line| serde_json::from_str::<Value>(line).unwrap()[name].take()).collect()
    }

    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// One field of each line, as text.
pub fn column(lines: &[Value], field: &str) -> Vec<String> {
    lines.iter().map(|line| line[field].as_str().map_or_else(|| line[field].to_string(), str::to_owned)).collect()
}

/// A picture from each pixel's column and row.
pub fn drawn([width, height]: [usize; 2], dpi: [f32; 2], mut pixel: impl FnMut(usize, usize) -> u8) -> Image {
    Image::new(width, height, (0..width * height).map(|at| pixel(at % width, at / width)).collect(), dpi).unwrap()
}

/// White beyond the picture.
pub fn pixel(image: &Image, x: usize, y: usize) -> u8 {
    if x < image.width() && y < image.height() { image.pixels()[y * image.width() + x] } else { 255 }
}

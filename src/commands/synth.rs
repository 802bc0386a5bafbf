use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, value_parser};
use indicatif::ProgressBar;
use ridgetree::{EnrollOptions, Gallery, Image, Print, Template};
use ridgetree_formats::encode_png;
use ridgetree_synth::{Distortion, MinutiaeMaster, SyntheticFinger};
use serde_json::json;

use crate::{
    batch::{self, Pace},
    console::{Console, counted, note, progress},
    status::Status,
};

/// File managers and shells slow down in larger folders.
const FOLDER_FILES: u64 = 2_000;
/// More would fill a disk with part-used blocks, and the top folder with folders.
const MAX_FILES: u64 = 10_000_000;
/// Far beyond any gallery, and low enough that no count overflows.
const MAX_FINGERS: u64 = 1_000_000_000_000;
/// Each group of prints is one commit.
const COMMITS: Pace = Pace { most: 4096, wait: Duration::from_secs(2) };

/// Make up fingers, as templates or pictures, in files or straight into a gallery
#[derive(clap::Args)]
#[command(group = ArgGroup::new("target").required(true))]
pub struct Synth {
    /// How many fingers to make
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_FINGERS))]
    fingers: u64,

    /// How many impressions of each
    #[arg(long, value_name = "K", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u32).range(1..=Gallery::MAX_PRINTS_A_SUBJECT as i64))]
    impressions: u32,

    /// Write files named <finger>_<impression> in this folder
    #[arg(long, value_name = "DIR", group = "target")]
    out: Option<PathBuf>,

    /// Enroll each finger as a subject of this gallery, and write no other files
    #[arg(long, value_name = "GALLERY", group = "target")]
    gallery: Option<PathBuf>,

    /// The same seed always gives the same fingers
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// The number of the first finger
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..=MAX_FINGERS))]
    first: u64,

    /// Draw pictures in place of templates; a gallery extracts them
    #[arg(long)]
    images: bool,

    /// Use the 2010 paper's generator: bare minutiae, with the distortions below
    #[arg(long, conflicts_with = "images")]
    paper: bool,

    #[command(flatten)]
    distortion: DistortionOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Distortions of --paper")]
#[group(requires = "paper", multiple = true)]
struct DistortionOptions {
    /// The most that a sample turns
    #[arg(long, value_name = "DEGREES", default_value_t = Distortion::default().max_turn_degrees, value_parser = up_to(180.0))]
    turn: f32,

    /// The most that it moves along each axis
    #[arg(long, value_name = "PIXELS", default_value_t = Distortion::default().max_translation, value_parser = up_to(100.0))]
    translation: f32,

    /// The most that it is scaled along each axis, and sheared
    #[arg(long, value_name = "SHARE", default_value_t = Distortion::default().max_stretch, value_parser = up_to(0.5))]
    stretch: f32,

    /// The standard deviation of each minutia's shift
    #[arg(long, value_name = "PIXELS", default_value_t = Distortion::default().shift, value_parser = up_to(100.0))]
    shift: f32,

    /// The standard deviation of each minutia's rotation
    #[arg(long, value_name = "DEGREES", default_value_t = Distortion::default().rotation_degrees, value_parser = up_to(180.0))]
    rotation: f32,

    /// The highest chance, drawn for each sample, that a minutia is missing
    #[arg(long, value_name = "SHARE", default_value_t = Distortion::default().max_missing, value_parser = up_to(1.0))]
    missing: f32,

    /// The most false minutiae, as a share of the true ones
    #[arg(long, value_name = "SHARE", default_value_t = Distortion::default().max_spurious, value_parser = up_to(4.0))]
    spurious: f32,
}

fn up_to(most: f32) -> impl Fn(&str) -> Result<f32> + Clone {
    move |text| {
        let value = text.parse().ok().filter(|value| (0.0..=most).contains(value));
        value.with_context(|| format!("give a number from 0 to {most}"))
    }
}

enum Made {
    Template(Template),
    Image(Image),
}

impl Synth {
    pub fn run(self, console: Console) -> Result<Status> {
        let total = self.fingers * u64::from(self.impressions);
        let bar = progress("prints", || usize::try_from(total).ok());
        let prints = match (&self.out, &self.gallery) {
            (Some(out), _) => {
                ensure!(total <= MAX_FILES, "{} are too many for one folder: use --gallery", counted(total, "file"));
                self.write(out, console, &bar).map(|()| total)?
            }
            (None, gallery) => self.enroll(gallery.as_deref().context("give --out or --gallery")?, console, &bar)?,
        };
        drop(bar);
        let numbers = self.numbers();
        let [first, last] = [numbers.start, numbers.end - 1].map(|number| self.name(number));
        let done = if self.out.is_some() { "wrote" } else { "enrolled" };
        let (made, fingers) = (counted(prints, "new print"), counted(self.fingers, "finger"));
        console.done(
            json!({"fingers": self.fingers, "prints": prints, "first": first, "last": last}),
            format_args!("{done} {made} of {fingers}, {first} to {last}"),
        )
    }

    fn numbers(&self) -> Range<u64> {
        self.first..self.first + self.fingers
    }

    /// It holds the generator and the seed, so that two runs never give two fingers one name.
    fn name(&self, number: u64) -> String {
        format!("{}{}-{number:07}", if self.paper { "paper" } else { "synth" }, self.seed)
    }

    /// Each finger's number with each of its impressions'.
    fn jobs(&self) -> impl Iterator<Item = (u64, u32)> + Send {
        self.numbers().flat_map(|number| (1..=self.impressions).map(move |impression| (number, impression)))
    }

    fn make(&self, number: u64, impression: u32) -> Made {
        if self.paper {
            Made::Template(MinutiaeMaster::new(self.seed, number).sample(impression, &self.distortion.get()))
        } else if self.images {
            Made::Image(SyntheticFinger::new(self.seed, number).image(impression))
        } else {
            Made::Template(SyntheticFinger::new(self.seed, number).template(impression))
        }
    }

    fn write(&self, out: &Path, console: Console, bar: &ProgressBar) -> Result<()> {
        let folder_fingers = FOLDER_FILES / u64::from(self.impressions);
        let folder = |number: u64| match self.fingers > folder_fingers {
            true => out.join(format!("{:04}", (number - 1) / folder_fingers)),
            false => out.to_owned(),
        };
        for number in self.numbers().step_by(folder_fingers as usize).chain(self.numbers().next_back()) {
            fs::create_dir_all(folder(number)).with_context(|| folder(number).display().to_string())?;
        }
        let write = |(number, impression)| {
            let (extension, bytes) = match self.make(number, impression) {
                Made::Template(template) => (Template::EXTENSION, template.to_bytes()),
                Made::Image(image) => {
                    ("png", encode_png(image.pixels(), [image.width(), image.height()], image.dpi())?)
                }
            };
            let path = folder(number).join(format!("{}_{impression}.{extension}", self.name(number)));
            fs::write(&path, bytes).with_context(|| path.display().to_string())
        };
        batch::run(self.jobs(), console.threads(), COMMITS, write, |written| {
            bar.inc(written.len() as u64);
            written.into_iter().collect()
        })
    }

    /// Gives the number of prints that the gallery did not have.
    fn enroll(&self, path: &Path, console: Console, bar: &ProgressBar) -> Result<u64> {
        let gallery = ridgetree_cluster::open_or_create(path)?;
        let (extractor, mut added) = (gallery.extractor()?, 0);
        let mut enroller = gallery.enroller(EnrollOptions { min_quality: Some(0), ..EnrollOptions::default() });
        let print = |(number, impression)| {
            let print = match self.make(number, impression) {
                Made::Template(template) => Print::from_template(template),
                Made::Image(image) => extractor.extract(&image),
            };
            (self.name(number), impression, print)
        };
        batch::run(self.jobs(), console.threads(), COMMITS, print, |made| {
            let mut prints = Vec::with_capacity(made.len());
            for (name, impression, print) in &made {
                match print {
                    Ok(print) => prints.push((name.as_str(), print)),
                    Err(error) => bar.suspend(|| note(format_args!("passed over {name}_{impression}: {error}"))),
                }
            }
            for outcome in enroller.enroll(prints)? {
                added += u64::from(matches!(outcome?, ridgetree::Enrolled::Added { .. }));
            }
            bar.inc(made.len() as u64);
            Ok(())
        })?;
        enroller.finish().context("the prints are stored, but the index is behind")?;
        Ok(added)
    }
}

impl DistortionOptions {
    fn get(&self) -> Distortion {
        Distortion {
            max_turn_degrees: self.turn,
            max_translation: self.translation,
            max_stretch: self.stretch,
            shift: self.shift,
            rotation_degrees: self.rotation,
            max_missing: self.missing,
            max_spurious: self.spurious,
        }
    }
}

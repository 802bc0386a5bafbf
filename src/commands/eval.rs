use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValue, RangedU64ValueParser};
use ridgetree::ReadOptions;
use ridgetree_eval::{
    Dataset, Experiment, Lab, Method, Options,
    report::{Report, Value},
};
use serde_json::Map;

use crate::{
    console::{Console, counted, note, print_json, print_text},
    experiments::{Bars, name_the_unused},
    inputs::parse_dpi,
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
    values::{one_of, parse_effort},
};

/// Beyond this, a gallery would take days to make and terabytes to hold.
const MAX_STRANGERS: u64 = 1_000_000_000;

/// Measure accuracy and speed on a folder of prints, and write a report with plots
#[derive(clap::Args)]
pub struct Eval {
    /// A folder of files named <finger>_<impression>, as FVC's are, or a folder of such folders
    folder: PathBuf,

    /// The folder for report.html and its CSV and SVG files, and for galleries while they are in use
    #[arg(long, value_name = "DIR", default_value = "ridgetree-report")]
    out: PathBuf,

    /// The experiments to run
    #[arg(
        long,
        value_name = "NAME,...",
        value_delimiter = ',',
        default_value = "pairs,search,partial,tree,tree-synthetic,sift"
    )]
    #[arg(value_parser = one_of(Experiment::ALL, |experiment| PossibleValue::new(experiment.name).help(experiment.about)))]
    run: Vec<Experiment>,

    /// The methods that search and partial try
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', default_value = "auto,exhaustive")]
    #[arg(value_parser = one_of(Method::ALL, |method| PossibleValue::new(method.name).help(method.about)))]
    methods: Vec<Method>,

    /// Enroll this many of each finger's impressions, and search for the others
    #[arg(long, value_name = "K", default_value_t = Options::default().enrolled, value_parser = count())]
    enrolled: usize,

    /// Search for no more than this many probes [default: all]
    #[arg(long, value_name = "N", value_parser = count())]
    probes: Option<usize>,

    /// The synthetic strangers of scale
    #[arg(long, value_name = "N", default_value_t = Options::default().strangers, value_parser = count())]
    strangers: usize,

    /// The numbers of synthetic strangers that growth stops at
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_values_t = Options::default().sizes, value_parser = count())]
    sizes: Vec<usize>,

    /// The efforts that growth tries
    #[arg(long, value_name = "X,...", value_delimiter = ',', default_values_t = Options::default().efforts, value_parser = parse_effort)]
    efforts: Vec<f32>,

    /// It tries them at the largest of its sizes up to this one
    #[arg(long, value_name = "N", default_value_t = Options::default().efforts_at)]
    efforts_at: usize,

    /// The numbers of synthetic users that tree-synthetic stops at
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_values_t = Options::default().users, value_parser = count())]
    users: Vec<usize>,

    /// How often sift draws the enrolled impressions
    #[arg(long, value_name = "N", default_value_t = Options::default().repeats, value_parser = count())]
    repeats: usize,

    /// Picks the synthetic fingers and every other draw
    #[arg(long, value_name = "S", default_value_t = Options::default().seed)]
    seed: u64,

    /// The resolution, in place of the files' own [default: each file's, or 500]
    #[arg(long, value_name = "N", value_parser = parse_dpi)]
    dpi: Option<f32>,

    /// The size of headerless images of one byte a pixel
    #[arg(long, value_name = "WxH", value_parser = ridgetree::ReadOptions::parse_size)]
    raw: Option<[usize; 2]>,
}

fn count() -> RangedU64ValueParser<usize> {
    (1..=MAX_STRANGERS).into()
}

impl Eval {
    pub fn run(self, console: Console) -> Result<Status> {
        let Self { folder, out, run, dpi, raw, .. } = self;
        let options = Options {
            enrolled: self.enrolled,
            probes: self.probes,
            methods: once_each(self.methods, |method| method.name),
            strangers: self.strangers,
            sizes: self.sizes,
            efforts: self.efforts,
            efforts_at: self.efforts_at,
            users: self.users,
            repeats: self.repeats,
            seed: self.seed,
        };
        let bars = Bars::default();
        let dataset = Dataset::load(&folder, &ReadOptions { dpi, raw, ..Default::default() }, &bars)?;
        bars.clear();
        let mut status = name_the_unused(&dataset);

        fs::create_dir_all(&out).with_context(|| out.display().to_string())?;
        let lab = Lab { dataset: &dataset, options: &options, scratch: &out, progress: &bars };
        let mut report = Report { preface: preface(console), sections: Vec::new() };
        for experiment in [Experiment::PRINTS].into_iter().chain(once_each(run, |experiment| experiment.name)) {
            let section = (experiment.run)(&lab);
            bars.clear();
            match section {
                Ok(section) => report.sections.push(section),
                Err(error) => {
                    note(format_args!("{}: {error}", experiment.name));
                    status = Status::Error;
                }
            }
            // After each, so that stopping a long run loses only the experiment that it was in.
            report.write(&out)?;
        }
        print_figures(&report, console)?;
        note(format_args!("the report is {}", out.join(Report::PAGE).display()));
        Ok(status)
    }
}

fn once_each<T>(mut items: Vec<T>, name: fn(&T) -> &'static str) -> Vec<T> {
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| seen.insert(name(item)));
    items
}

fn preface(console: Console) -> Vec<String> {
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let build = if cfg!(debug_assertions) { "a debug build, whose times mean little" } else { "a release build" };
    vec![
        format!("ridgetree {}", shell_words::join(arguments)),
        format!(
            "Version {}, calibration {}; {build}; {} on {} {}.",
            env!("CARGO_PKG_VERSION"),
            ridgetree::CALIBRATION_VERSION,
            counted(console.threads() as u64, "thread"),
            std::env::consts::ARCH,
            std::env::consts::OS,
        ),
    ]
}

fn print_figures(report: &Report, console: Console) -> Result<()> {
    if console.json {
        let json = |value: &Value| match value {
            Value::Text(text) => text.as_str().into(),
            number => number.to_string().parse().unwrap_or_default(),
        };
        print_json(&[report.figures().map(|(name, value)| (name.to_owned(), json(value))).collect::<Map<_, _>>()])
    } else {
        let rows = report.figures().map(|(name, value)| vec![name.to_owned(), value.to_string()]).collect();
        print_text(&Table::new(&[Text("FIGURE"), Number("VALUE")]).render(rows))
    }
}

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ridgetree::{DEFAULT_FMR, Extractor, Verification};

use crate::{
    console::{Console, note, print_json, print_text},
    inputs::Input,
    queries::Answer,
    reading::{ReadOptions, Reading, parse_rate},
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
};

/// Check whether two files show the same finger (1:1)
#[derive(clap::Args)]
pub struct Compare {
    /// An image or a template
    a: PathBuf,

    /// Another
    b: PathBuf,

    /// The share of different fingers that may match
    #[arg(long, value_name = "P", default_value_t = DEFAULT_FMR, value_parser = parse_rate)]
    fmr: f64,

    #[command(flatten)]
    read: ReadOptions,
}

impl Compare {
    pub fn run(self, console: Console) -> Result<Status> {
        let verification = self.verification();
        match &verification {
            Ok(verification) if console.json => print_json(&[verification])?,
            Ok(verification) => {
                let columns = &[Text("OUTCOME"), Number("SCORE"), Number("THRESHOLD"), Number("QUALITY")];
                print_text(&Table::new(columns).render(verification.rows()))?;
            }
            Err(error) if console.json => {
                let mut line = Verification::absent();
                (line["outcome"], line["error"]) = ("error".into(), format!("{error:#}").into());
                print_json(&[line])?;
            }
            Err(_) => {}
        }
        Ok(verification?.outcome.into())
    }

    fn verification(&self) -> Result<Verification> {
        let (a, b) = (self.reading(&self.a)?, self.reading(&self.b)?);
        Ok(ridgetree::verify(&a.prints, &b.prints, self.fmr)?)
    }

    fn reading(&self, path: &Path) -> Result<Reading> {
        let input = Input::new(path.to_owned());
        let reading = self.read.read(&input, &Extractor::default()).with_context(|| input.name())?;
        reading.notes.iter().for_each(|text| note(format_args!("{}: {text}", input.name())));
        Ok(reading)
    }
}

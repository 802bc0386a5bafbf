use std::path::PathBuf;

use anyhow::Result;
use ridgetree::{DEFAULT_FMR, Outcome, Print, Verification, likest};
use ridgetree_drawing::{Panel, pairs};

use crate::{
    console::{Console, note, print_json, print_text},
    drawing,
    queries::Answer,
    reading::ReadOptions,
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
    values::parse_rate,
};

/// Check whether two files show the same finger (1:1)
#[derive(clap::Args)]
pub struct Compare {
    /// An image or a template
    a: PathBuf,

    /// Another
    b: PathBuf,

    /// Draw the two prints with their paired minutiae
    #[arg(long, value_name = "FILE.png")]
    out: Option<PathBuf>,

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
        let ((a, a_images), (b, b_images)) =
            (self.read.read_with_images(&self.a)?, self.read.read_with_images(&self.b)?);
        let verification = ridgetree::verify(&a.prints, &b.prints, self.fmr)?;
        if verification.outcome == Outcome::Inconclusive {
            // A strong doubt was shown when the file was read.
            for (reading, path) in [(&a, &self.a), (&b, &self.b)].into_iter().filter(|it| it.0.dpi_warning().is_none())
            {
                let doubt = reading.prints.iter().find_map(Print::dpi_doubt);
                doubt.inspect(|doubt| note(format_args!("{}: {doubt}", path.display())));
            }
        }
        if let Some(out) = &self.out {
            let [first, second] = likest(&a.prints, &b.prints).unwrap_or_default();
            let panels = [(&a.prints[first], &a_images[first]), (&b.prints[second], &b_images[second])];
            let panels = panels.map(|(print, image)| Panel { template: print.template(), image: image.as_ref() });
            drawing::save(&pairs(panels).0, out, &[&self.a, &self.b])?;
        }
        Ok(verification)
    }
}

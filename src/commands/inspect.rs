use std::path::PathBuf;

use anyhow::Result;
use ridgetree::report::Findings;
use ridgetree_drawing::{LEGEND, Panel, findings};

use crate::{
    console::{Console, Line, note},
    drawing,
    reading::ReadOptions,
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
};

/// Show what is found in a file's prints
#[derive(clap::Args)]
pub struct Inspect {
    /// An image or a template
    path: PathBuf,

    /// Draw the mask, ridge quality, flow and minutiae on each print
    #[arg(long, value_name = "FILE.png")]
    out: Option<PathBuf>,

    #[command(flatten)]
    read: ReadOptions,
}

impl Inspect {
    pub fn run(self, console: Console) -> Result<Status> {
        let (reading, images) = self.read.read_with_images(&self.path)?;
        let columns =
            &[Text("FINGER"), Text("SIZE"), Number("DPI"), Number("MINUTIAE"), Number("QUALITY"), Text("REASON")];
        console.print(&mut Table::new(columns), &reading.findings().collect::<Vec<_>>())?;
        if let Some(out) = &self.out {
            let prints = reading.prints.iter().zip(&images);
            let panels = prints.map(|(print, image)| Panel { template: print.template(), image: image.as_ref() });
            drawing::save(&findings(&panels.collect::<Vec<_>>()), out, &[&self.path])?;
            note(format_args!("{}: {LEGEND}", out.display()));
        }
        Ok(Status::Success)
    }
}

impl Line for Findings {
    fn rows(&self) -> Vec<Vec<String>> {
        let dpi = |[across, down]: [f32; 2]| {
            if across == down { format!("{across:.0}") } else { format!("{across:.0}x{down:.0}") }
        };
        vec![vec![
            self.finger.clone().unwrap_or_default(),
            format!("{}x{}", self.size[0], self.size[1]),
            self.dpi.map(dpi).unwrap_or_default(),
            self.minutiae.to_string(),
            self.quality.to_string(),
            self.reason.clone().unwrap_or_default(),
        ]]
    }
}

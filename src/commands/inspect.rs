use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::{
    console::{Console, Line, finger_name, note},
    drawing::{self, Panel},
    reading::ReadOptions,
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
};

/// A print of this quality or more is as good as most, and needs no advice.
const GOOD_QUALITY: u8 = 40;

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

#[derive(Serialize)]
struct Report {
    finger: Option<String>,
    /// Of the image, where there is one; of the template, at 500 dpi, otherwise.
    size: [usize; 2],
    dpi: Option<[f32; 2]>,
    minutiae: usize,
    has_ridges: bool,
    quality: u8,
    reason: Option<String>,
}

impl Inspect {
    pub fn run(self, console: Console) -> Result<Status> {
        let (reading, images) = self.read.read_with_images(&self.path)?;
        let prints = || reading.prints.iter().zip(&images);
        let reports: Vec<Report> = prints()
            .enumerate()
            .map(|(index, (print, image))| Report {
                finger: finger_name(print.finger()),
                size: image
                    .as_ref()
                    .map_or(print.template().size().map(usize::from), |image| [image.width(), image.height()]),
                dpi: image.as_ref().map(|image| image.dpi()),
                minutiae: print.template().minutiae().len(),
                has_ridges: print.template().ridges().is_some(),
                quality: print.quality(),
                reason: (print.quality() < GOOD_QUALITY).then(|| reading.reason(index)),
            })
            .collect();
        let columns =
            &[Text("FINGER"), Text("SIZE"), Number("DPI"), Number("MINUTIAE"), Number("QUALITY"), Text("REASON")];
        console.print(&mut Table::new(columns), &reports)?;
        if let Some(out) = &self.out {
            let panels = prints().map(|(print, image)| Panel { template: print.template(), image: image.as_ref() });
            drawing::findings(&panels.collect::<Vec<_>>()).save(out, &[&self.path])?;
            note(format_args!("{}: {}", out.display(), drawing::LEGEND));
        }
        Ok(Status::Success)
    }
}

impl Line for Report {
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

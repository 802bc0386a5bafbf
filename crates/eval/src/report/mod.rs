//! What experiments found: sections of text, tables, plots and pictures.
//!
//! A report is written as one HTML page that needs no other file. Beside it, each table and plot is also a CSV file,
//! each plot an SVG file and each picture a PNG file, under its own name.

mod axis;
mod html;
mod plot;
mod svg;
mod table;

use std::{fs, path::Path};

pub use axis::Axis;
pub use plot::Plot;
pub use table::{Table, Value, inert};

use crate::{Error, Result};

/// The findings of one run.
#[derive(Debug, Default)]
pub struct Report {
    /// What was measured, and how: shown under the title.
    pub preface: Vec<String>,
    /// In the order shown.
    pub sections: Vec<Section>,
}

/// The findings of one experiment.
#[derive(Debug)]
pub struct Section {
    title: String,
    parts: Vec<Part>,
    figures: Vec<(String, Value)>,
}

/// A PNG file with a caption.
#[derive(Debug)]
pub struct Picture {
    /// The stem of its file.
    pub name: String,
    /// What it shows.
    pub caption: String,
    /// The file's bytes.
    pub png: Vec<u8>,
}

#[derive(Debug)]
enum Part {
    Text(String),
    Table(Table),
    Data(Table),
    Plot(Plot),
    Picture(Picture),
}

impl Section {
    /// An empty section.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), parts: Vec::new(), figures: Vec::new() }
    }

    /// Adds a paragraph of plain text.
    pub fn text(&mut self, text: impl Into<String>) {
        self.parts.push(Part::Text(text.into()));
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) {
        self.parts.push(Part::Table(table));
    }

    /// Adds a table too long to read, which the page only names.
    pub fn data(&mut self, table: Table) {
        self.parts.push(Part::Data(table));
    }

    /// Adds a plot. Plots and pictures that follow each other stand side by side.
    pub fn plot(&mut self, plot: Plot) {
        self.parts.push(Part::Plot(plot));
    }

    /// Adds a picture.
    pub fn picture(&mut self, picture: Picture) {
        self.parts.push(Part::Picture(picture));
    }

    /// Adds a headline figure, for `figures.csv` and the terminal. Its name is unique in the report.
    pub fn figure(&mut self, name: impl Into<String>, value: impl Into<Value>) {
        self.figures.push((name.into(), value.into()));
    }
}

impl Report {
    /// The page's name in the folder that [`write`](Self::write) fills.
    pub const PAGE: &str = "report.html";

    /// Every section's headline figures.
    pub fn figures(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.sections.iter().flat_map(|section| &section.figures).map(|(name, value)| (name.as_str(), value))
    }

    /// Writes the page and the loose files into a folder, which is made if need be.
    pub fn write(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
        let write = |name: &str, bytes: &[u8]| {
            let path = folder.join(name);
            fs::write(&path, bytes).map_err(Error::at(&path))
        };
        let write_table = |table: &Table| write(&file_name(&table.name, "csv"), &table.to_csv()?);
        for part in self.sections.iter().flat_map(|section| &section.parts) {
            match part {
                Part::Text(_) => {}
                Part::Table(table) | Part::Data(table) => write_table(table)?,
                Part::Plot(plot) => {
                    write(&file_name(&plot.name, "svg"), svg::draw(plot)?.as_bytes())?;
                    write_table(&plot.points())?;
                }
                Part::Picture(picture) => write(&file_name(&picture.name, "png"), &picture.png)?,
            }
        }
        let mut figures = Table::new("figures", "", ["figure", "value"]);
        self.figures().for_each(|(name, value)| figures.row([name.into(), value.clone()]));
        write_table(&figures)?;
        write(Self::PAGE, html::page(self)?.as_bytes())
    }
}

/// A name may hold a set's, which is the user's text, so anything that a path or a link could act on is replaced.
fn file_name(name: &str, extension: &str) -> String {
    format!("{}.{extension}", name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_stays_text() {
        const NAME: &str = "=<script>../x";
        let mut table = Table::new(NAME, NAME, [NAME, "eer"]);
        table.row([NAME.into(), Value::Number(-1.5, 1)]);
        let mut section = Section::new(NAME);
        section.text(NAME);
        section.table(table);
        section.plot(Plot::new("plot", NAME, Axis::linear(NAME), Axis::log(NAME)).line(NAME, [(0.0, 1.0), (1.0, 0.0)]));

        let folder = tempfile::tempdir().unwrap();
        Report { preface: vec![NAME.into()], sections: vec![section] }.write(folder.path()).unwrap();
        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
        for file in [Report::PAGE, "plot.svg"] {
            assert!(read(file).contains("&lt;script") && !read(file).contains("<script"), "{file}");
        }
        assert_eq!(read("__script____x.csv"), format!("'{NAME},eer\n'{NAME},-1.5\n"));
    }

    #[test]
    fn a_formula_is_disarmed_after_white_space_too() {
        assert_eq!([" =1", "\t@x", "a=1"].map(inert), ["' =1", "'\t@x", "a=1"]);
    }

    #[test]
    fn a_plot_is_drawn_whatever_its_points() {
        for points in [&[][..], &[(0.0, 0.0)], &[(5.0, 5.0); 2], &[(f64::NAN, 1.0), (1e9, f64::INFINITY), (-1.0, 1e-9)]]
        {
            for axis in [Axis::linear("x"), Axis::log("x"), Axis::log("x").from(1.0).to(1.0)] {
                let plot = Plot::new("plot", "", axis.clone(), axis).line("line", points.iter().copied());
                assert!(svg::draw(&plot).unwrap().contains("</svg>"));
            }
        }
    }
}

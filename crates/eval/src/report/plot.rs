//! Lines through measured points.

use super::{Axis, Table, Value};

/// Enough for a rate of one in a million.
const DECIMALS: u8 = 6;

/// A plot of the page, an SVG file, and a CSV file of its points.
#[derive(Debug)]
pub struct Plot {
    pub(super) name: String,
    pub(super) title: String,
    pub(super) axes: [Axis; 2],
    pub(super) lines: Vec<(String, Vec<(f64, f64)>)>,
}

impl Plot {
    /// An empty plot. `name` is the stem of its files, and is unique in the report.
    pub fn new(name: impl Into<String>, title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { name: name.into(), title: title.into(), axes: [x, y], lines: Vec::new() }
    }

    /// Adds a line through points in their order, leaving out any that is not finite.
    #[must_use]
    pub fn line(mut self, label: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.lines.push((label.into(), points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect()));
        self
    }

    pub(super) fn points(&self) -> Table {
        let mut table = Table::new(&self.name, &self.title, ["line", &self.axes[0].label, &self.axes[1].label]);
        for (label, points) in &self.lines {
            for &(x, y) in points {
                table.row([label.as_str().into(), Value::Number(x, DECIMALS), Value::Number(y, DECIMALS)]);
            }
        }
        table
    }
}

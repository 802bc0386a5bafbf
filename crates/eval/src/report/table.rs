//! Rows of values under named columns.

use std::fmt;

use crate::Result;

/// One cell.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// Shown as it is.
    Text(String),
    /// With this many decimals. One that is not finite stands for "not measured", and is left blank.
    Number(f64, u8),
}

impl Value {
    /// A share between 0 and 1, as a percentage.
    pub fn percent(share: f64) -> Self {
        Self::from(100.0 * share)
    }
}

impl From<f64> for Value {
    /// With two decimals.
    fn from(number: f64) -> Self {
        Self::Number(number, 2)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64, 0)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Number(number, decimals) if number.is_finite() => write!(f, "{number:.*}", usize::from(*decimals)),
            Self::Number(..) => Ok(()),
        }
    }
}

/// A table of the page, and a CSV file.
#[derive(Debug)]
pub struct Table {
    pub(super) name: String,
    pub(super) caption: String,
    pub(super) columns: Vec<String>,
    pub(super) rows: Vec<Vec<Value>>,
}

impl Table {
    /// An empty table. `name` is the stem of its file, and is unique in the report.
    pub fn new(
        name: impl Into<String>,
        caption: impl Into<String>,
        columns: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self { name: name.into(), caption: caption.into(), columns, rows: Vec::new() }
    }

    /// Adds a row, with a value for each column.
    pub fn row(&mut self, values: impl IntoIterator<Item = Value>) {
        self.rows.push(values.into_iter().collect());
    }

    pub(super) fn to_csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(self.columns.iter().map(|column| inert(column)))?;
        for row in &self.rows {
            writer.write_record(row.iter().map(|value| match value {
                Value::Text(text) => inert(text),
                number => number.to_string(),
            }))?;
        }
        Ok(writer.into_inner().map_err(|error| csv::Error::from(error.into_error()))?)
    }
}

/// Text that a spreadsheet will not take for a formula.
pub fn inert(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

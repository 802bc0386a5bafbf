//! Aligned columns that can be printed a few rows at a time.

use std::{borrow::Cow, fmt::Write};

use unicode_width::UnicodeWidthStr;

/// One long cell does not push every other row aside.
const WIDEST_COLUMN: usize = 64;

#[derive(Clone, Copy)]
pub enum Column {
    Text(&'static str),
    Number(&'static str),
}

pub struct Table {
    columns: &'static [Column],
    /// Empty until the heading is printed. Later rows can only widen a column.
    widths: Vec<usize>,
}

impl Table {
    pub fn new(columns: &'static [Column]) -> Self {
        Self { columns, widths: Vec::new() }
    }

    /// The lines of these rows, under the heading if they are the first.
    pub fn render(&mut self, mut rows: Vec<Vec<String>>) -> String {
        if self.widths.is_empty() && !rows.is_empty() {
            self.widths = vec![0; self.columns.len()];
            rows.insert(
                0,
                self.columns.iter().map(|&(Column::Text(name) | Column::Number(name))| name.into()).collect(),
            );
        }
        for (cell, width) in rows.iter().flat_map(|row| row.iter().zip(0..self.columns.len())) {
            self.widths[width] = self.widths[width].max(printable(cell).width().min(WIDEST_COLUMN));
        }
        let mut text = String::new();
        for row in &rows {
            for ((cell, column), width) in row.iter().map(|cell| printable(cell)).zip(self.columns).zip(&self.widths) {
                let gap = width.saturating_sub(cell.width());
                let _ = match column {
                    Column::Text(_) => write!(text, "{cell}{:gap$}  ", ""),
                    Column::Number(_) => write!(text, "{:gap$}{cell}  ", ""),
                };
            }
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text
    }
}

/// Escapes what a terminal would act on: control characters, and the marks that reorder a line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_in_any_script_and_control_characters_are_shown() {
        let mut table = Table::new(&[Column::Text("NAME"), Column::Number("N")]);
        let rows = |rows: &[[&str; 2]]| rows.iter().map(|row| row.map(String::from).to_vec()).collect();
        assert_eq!(
            table.render(rows(&[["山田太郎", "7"], ["bo", "12"]])),
            "NAME       N\n山田太郎   7\nbo        12\n"
        );
        assert_eq!(table.render(rows(&[["a\n\u{1b}", "1"]])), "a\\n\\u{1b}   1\n");
    }
}

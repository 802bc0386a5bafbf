//! The report as one page, with no script and nothing to fetch.

use base64::prelude::{BASE64_STANDARD, Engine};
use html_escape::encode_quoted_attribute as escape;

use super::{Part, Report, Table, Value, file_name, svg};
use crate::Result;

pub(super) fn page(report: &Report) -> Result<String> {
    let mut page = format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport content='width=device-width'>\n\
         <title>ridgetree evaluation</title>\n<style>\n{}</style>\n<h1>ridgetree evaluation</h1>\n",
        include_str!("style.css")
    );
    page.extend(report.preface.iter().map(|text| paragraph(text)));
    page += "<ul>\n";
    for (number, section) in report.sections.iter().enumerate() {
        page += &format!("<li><a href='#section{number}'>{}</a>\n", escape(&section.title));
    }
    page += "</ul>\n";
    for (number, section) in report.sections.iter().enumerate() {
        page += &format!("<h2 id=section{number}>{}</h2>\n", escape(&section.title));
        for shown in &section.parts {
            page += &part(shown)?;
        }
    }
    Ok(page)
}

fn part(part: &Part) -> Result<String> {
    Ok(match part {
        Part::Text(text) => paragraph(text),
        Part::Table(shown) => table(shown),
        Part::Data(table) => format!("<p>{} {}</p>\n", escape(&table.caption), link(&table.name, "csv")),
        Part::Plot(plot) => {
            let (svg, files) = (svg::draw(plot)?, [link(&plot.name, "svg"), link(&plot.name, "csv")].join(" "));
            format!("<figure>{svg}<figcaption>{files}</figcaption></figure>\n")
        }
        Part::Picture(picture) => {
            let (png, caption) = (BASE64_STANDARD.encode(&picture.png), escape(&picture.caption));
            format!(
                "<figure><img src='data:image/png;base64,{png}' alt='{caption}'>\
                 <figcaption>{caption}</figcaption></figure>\n"
            )
        }
    })
}

fn paragraph(text: &str) -> String {
    format!("<p>{}</p>\n", escape(text))
}

fn link(name: &str, extension: &str) -> String {
    format!("<small><a href='{0}'>{0}</a></small>", file_name(name, extension))
}

fn table(table: &Table) -> String {
    let cell = |tag: &str, column: usize, text: &str| {
        let is_text = table.rows.first().is_some_and(|row| matches!(row.get(column), Some(Value::Text(_))));
        format!("<{tag}{}>{}", if is_text { " class=text" } else { "" }, escape(text))
    };
    let mut html =
        format!("<div class=table><p>{} {}</p><table>\n<tr>", escape(&table.caption), link(&table.name, "csv"));
    html.extend(table.columns.iter().enumerate().map(|(column, name)| cell("th", column, name)));
    for row in &table.rows {
        html += "\n<tr>";
        html.extend(row.iter().enumerate().map(|(column, value)| cell("td", column, &value.to_string())));
    }
    html + "\n</table></div>\n"
}

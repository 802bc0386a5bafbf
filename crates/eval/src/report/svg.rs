//! Draws a plot. Text is left to the viewer's fonts, so none is needed here.

use plotters::{coord::Shift, prelude::*};

use super::Plot;
use crate::{Error, Result};

/// In pixels, without the legend.
const SIZE: (u32, u32) = (540, 350);
const LEGEND_ROW: u32 = 18;
const FONT: (&str, u32) = ("sans-serif", 15);
const TITLE_FONT: (&str, u32) = ("sans-serif", 18);
/// Labels of up to this many letters fit three to a row of the legend; longer ones go two to a row.
const SHORT_LABEL: usize = 20;
/// A line of so few points was measured at each, and shows them.
const MOST_MARKED: usize = 16;
const TICKS: usize = 9;

/// Okabe and Ito's colours, which the colour-blind can tell apart, without yellow and with three more.
const COLOURS: [u32; 10] =
    [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0x882255, 0x999933, 0x888888];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub(super) fn draw(plot: &Plot) -> Result<String> {
    let columns = if plot.lines.iter().all(|(label, _)| label.chars().count() <= SHORT_LABEL) { 3 } else { 2 };
    let height = SIZE.1 + LEGEND_ROW * plot.lines.len().div_ceil(columns) as u32 + LEGEND_ROW / 2;
    let mut svg = String::new();
    let whole = SVGBackend::with_string(&mut svg, (SIZE.0, height)).into_drawing_area();
    let (upper, lower) = whole.split_vertically(SIZE.1);
    let drawn = whole.fill(&WHITE).and_then(|()| chart(plot, &upper)).and_then(|()| legend(plot, &lower, columns));
    drawn.and_then(|()| whole.present()).map_err(|error| Error::Plot(error.to_string()))?;
    drop((whole, upper, lower));
    Ok(svg)
}

fn pen(line: usize) -> ShapeStyle {
    let [_, red, green, blue] = COLOURS[line % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue).stroke_width(2)
}

fn chart(plot: &Plot, area: &Area) -> Drawn {
    let points = || plot.lines.iter().flat_map(|(_, points)| points);
    let [x, y] = &plot.axes;
    let mut chart = ChartBuilder::on(area)
        .caption(&plot.title, TITLE_FONT)
        .margin(8)
        .margin_right(24)
        .x_label_area_size(42)
        .y_label_area_size(62)
        .build_cartesian_2d(x.fit(points().map(|point| point.0)), y.fit(points().map(|point| point.1)))?;
    chart
        .configure_mesh()
        .x_labels(TICKS)
        .y_labels(TICKS)
        .max_light_lines(0)
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.1))
        .label_style(FONT)
        .x_desc(&x.label)
        .y_desc(&y.label)
        .draw()?;
    for (line, (_, points)) in plot.lines.iter().enumerate() {
        let marker = if points.len() <= MOST_MARKED { 3 } else { 0 };
        chart.draw_series(LineSeries::new(points.iter().copied(), pen(line).filled()).point_size(marker))?;
    }
    Ok(())
}

/// Below the chart, where it hides no line.
fn legend(plot: &Plot, area: &Area, columns: usize) -> Drawn {
    const INDENT: i32 = 40;
    for (line, (label, _)) in plot.lines.iter().enumerate() {
        let x = INDENT + (line % columns) as i32 * (SIZE.0 as i32 - INDENT) / columns as i32;
        let y = (line / columns) as i32 * LEGEND_ROW as i32;
        area.draw(&PathElement::new([(x, y + 6), (x + 18, y + 6)], pen(line).stroke_width(3)))?;
        area.draw(&Text::new(label.as_str(), (x + 24, y + 1), FONT))?;
    }
    Ok(())
}

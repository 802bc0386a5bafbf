//! An axis, and the round range that holds its values.

use std::ops::Range;

use plotters::coord::{
    ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter},
    types::RangedCoordf64,
};

/// The room left for zero below a logarithmic axis, as a share of its length.
const ZERO_GAP: f64 = 0.1;

/// A plot's x or y.
#[derive(Debug, Clone)]
pub struct Axis {
    pub(super) label: String,
    log: bool,
    from: Option<f64>,
    to: Option<f64>,
}

impl Axis {
    /// An even axis that holds every point.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), log: false, from: None, to: None }
    }

    /// A logarithmic axis that holds every point. If one is zero, so is the lower edge.
    pub fn log(label: impl Into<String>) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    /// Fixes the lower end.
    #[must_use]
    pub fn from(self, value: f64) -> Self {
        Self { from: Some(value), ..self }
    }

    /// Fixes the upper end.
    #[must_use]
    pub fn to(self, value: f64) -> Self {
        Self { to: Some(value), ..self }
    }

    pub(super) fn fit(&self, values: impl Iterator<Item = f64> + Clone) -> Scale {
        let zero = self.log && values.clone().any(|value| value <= 0.0);
        let place = |value: f64| Some(if self.log { value.log10() } else { value }).filter(|place| place.is_finite());
        let places = values.chain(self.from).chain(self.to).filter_map(place);
        let (low, high) = places.map(|p| (p, p)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        // Ends are rounded outwards: to a decade, or to a power of ten within the span.
        let step = if self.log || high == low { 1.0 } else { 10f64.powf(((high - low) / 3.0).log10().floor()) };
        let low = self.from.and_then(place).unwrap_or((low / step).floor() * step);
        let high = self.to.and_then(place).unwrap_or((high / step).ceil() * step);
        let (low, high) = match self.to {
            _ if high > low => (low, high),
            Some(_) => (high - step, high),
            None => (low, low + step),
        };
        Scale { log: self.log, low, high, gap: if zero { ZERO_GAP * (high - low) } else { 0.0 } }
    }
}

/// An axis with its ends, which are logarithms if it is logarithmic.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    log: bool,
    low: f64,
    high: f64,
    /// From the edge that stands for zero to `low`.
    gap: f64,
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (start, end): (i32, i32)) -> i32 {
        let place = if self.log { value.max(0.0).log10() } else { value };
        let share = ((place - self.low + self.gap) / (self.high - self.low + self.gap)).clamp(0.0, 1.0);
        start + (share * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if !self.log {
            return RangedCoordf64::from(self.low..self.high).key_points(hint);
        }
        let multiples: &[f64] = if self.high - self.low <= 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let decades = (self.low.floor() as i32..=self.high as i32).map(|power| 10f64.powi(power));
        let ticks = decades.flat_map(|decade| multiples.iter().map(move |multiple| decade * multiple));
        let ticks = ticks.filter(|tick| (self.low - 1e-9..=self.high + 1e-9).contains(&tick.log10()));
        (self.gap > 0.0).then_some(0.0).into_iter().chain(ticks).collect()
    }

    fn range(&self) -> Range<f64> {
        if self.log { 0.0..10f64.powf(self.high) } else { self.low..self.high }
    }
}

impl ValueFormatter<f64> for Scale {
    fn format(&value: &f64) -> String {
        // A single's shortest form hides the error that a double's sums gather.
        match value.abs() {
            1e6.. => format!("{}M", (value / 1e6) as f32),
            1e4.. => format!("{}k", (value / 1e3) as f32),
            1e-12.. => (value as f32).to_string(),
            _ => "0".into(),
        }
    }
}

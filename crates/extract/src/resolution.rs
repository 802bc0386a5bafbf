//! Checks an image's dpi against its ridge spacing.
//!
//! Spacing differs by half between people, so it cannot measure a resolution. It can tell that one is far off, and
//! choose among the few that scanners have.

use std::ops::Range;

use ridgetree_template::{Cell, DPI, Image, Template};

use crate::{Analysis, ExtractError, smooth::gaussian};

const STANDARD_DPI: [f32; 4] = [250.0, 500.0, 1000.0, 2000.0];

/// A print's mean ridge period in template pixels: the typical one, and the deviation of its logarithm.
const TYPICAL_PERIOD: f32 = 9.1;
const PERIOD_SPREAD: f32 = 0.25;

/// 99% of prints lie within this. Outside it, other resolutions are tried.
const USUAL_PERIODS: Range<f32> = 7.0..11.9;

/// 97% lie within this. Outside it lie over half of the prints whose match an error of 40% in the dpi hides.
const TRUSTED_PERIODS: Range<f32> = 7.25..11.35;

/// Outside this, the measure is at its limit and the true period lies beyond.
const READABLE_PERIODS: Range<f32> = 6.15..13.3;

/// Ridges this unclear may be only the pores or the edges of far wider ones.
const DOUBTFUL_CLARITY: f32 = 0.2;

/// Another resolution must give a whole, clear print, or any texture would get several chances to pass for one.
const CONVINCING: Survey = Survey { period: TYPICAL_PERIOD, clarity: 0.15, cells: 210, minutiae: 8 };

/// And must be this many times as believable as the stated one.
const MARGIN: f32 = 2.0;

/// Resolutions within this factor of the stated one cannot be told from it.
const FAR_OFF: f32 = 1.2;

/// A resolution is tried only if it makes the picture's longer side at least a finger's, and at most a slap's.
const TRIED_INCHES: Range<f32> = 0.7..4.0;

/// Fewer cells give too rough a period to raise a doubt.
const MEASURABLE_CELLS: usize = 90;

/// A template's ridges, summed up.
#[derive(Clone, Copy, Default)]
struct Survey {
    cells: usize,
    minutiae: usize,
    /// In template pixels.
    period: f32,
    /// From 0, where every cell barely has ridges, to 1.
    clarity: f32,
}

impl Survey {
    fn of(template: &Template) -> Self {
        let filled = || template.ridges().into_iter().flat_map(|grid| grid.cells()).filter(|cell| cell.quality() > 0);
        let sum = |value: fn(&Cell) -> u32| filled().map(value).sum::<u32>() as f32;
        let cells = filled().count();
        let code = sum(|cell| u32::from(cell.quality().pow(2) * cell.period_code()))
            / sum(|cell| cell.quality().pow(2).into()).max(1.0);
        Self {
            cells,
            minutiae: template.minutiae().len(),
            period: Cell::MIN_PERIOD * (code * Cell::PERIOD_STEP).exp(),
            clarity: sum(|cell| u32::from(cell.quality()) - 1) / f32::from(Cell::MAX_QUALITY - 1) / cells.max(1) as f32,
        }
    }

    fn belief(self) -> f32 {
        self.clarity * gaussian((self.period / TYPICAL_PERIOD).ln(), PERIOD_SPREAD)
    }

    fn is_convincing(self) -> bool {
        self.clarity >= CONVINCING.clarity && self.cells >= CONVINCING.cells && self.minutiae >= CONVINCING.minutiae
    }
}

/// Reads the image at its own resolution, or at a standard one that its ridges clearly have.
pub fn settle(
    image: &Image,
    read: impl Fn(&Image) -> Result<Analysis, ExtractError>,
) -> Result<Analysis, ExtractError> {
    let as_stated = read(image);
    let stated = match &as_stated {
        Ok(analysis) => Survey::of(&analysis.template),
        Err(ExtractError::NoRidges) => Survey::default(),
        Err(_) => return as_stated,
    };
    if USUAL_PERIODS.contains(&stated.period) && stated.clarity >= DOUBTFUL_CLARITY {
        return as_stated;
    }
    let dpi = image.dpi()[0];
    // A lower resolution takes four times the work, so it is tried only on signs of ridges that are too fine to read.
    let is_scant = stated.clarity < DOUBTFUL_CLARITY && stated.cells < CONVINCING.cells;
    let may_be_finer = stated.period < USUAL_PERIODS.start || is_scant;
    let is_worth_trying = |other: &f32| {
        let fits = TRIED_INCHES.contains(&(image.width().max(image.height()) as f32 / other));
        fits && (other / dpi > FAR_OFF || may_be_finer && dpi / other > FAR_OFF)
    };
    let tried = STANDARD_DPI.into_iter().filter(is_worth_trying).filter_map(|other| {
        let analysis =
            read(&Image::new(image.width(), image.height(), image.pixels().to_vec(), [other; 2]).ok()?).ok()?;
        Some((Survey::of(&analysis.template), other, analysis))
    });
    let better = tried.filter(|(ridges, ..)| ridges.is_convincing() && ridges.belief() > MARGIN * stated.belief());
    let refusal = |ridges: Survey, at: f32| ExtractError::Resolution { dpi, pixels: ridges.period * at / DPI };
    match better.max_by(|a, b| a.0.belief().total_cmp(&b.0.belief())) {
        Some((ridges, _, analysis)) if USUAL_PERIODS.contains(&ridges.period) => Ok(analysis),
        Some((ridges, other, _)) => Err(refusal(ridges, other)),
        None if stated.is_convincing() && !READABLE_PERIODS.contains(&stated.period) => Err(refusal(stated, dpi)),
        None => as_stated,
    }
}

/// A ridge spacing that a wrong dpi may have caused, though some fingers have it.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error("its ridges are unusually {} for its dpi: check the resolution", if self.0 > TYPICAL_PERIOD { "wide" } else { "fine" })]
pub struct DpiDoubt(f32);

impl DpiDoubt {
    /// A doubt that is reason not to trust a search that found nothing.
    pub fn of(template: &Template) -> Option<Self> {
        let Survey { cells, period, .. } = Survey::of(template);
        (cells >= MEASURABLE_CELLS && !TRUSTED_PERIODS.contains(&period)).then_some(Self(period))
    }

    /// Whether it is also reason for a warning before the print is kept.
    pub fn is_strong(self) -> bool {
        !USUAL_PERIODS.contains(&self.0)
    }
}

/// The resolution that the image was read at for this template, unless that is its own.
pub fn corrected_dpi(image: &Image, template: &Template) -> Option<f32> {
    let gives_size = |dpi: f32| (image.width() as f32 * DPI / dpi - f32::from(template.size()[0])).abs() <= 1.0;
    STANDARD_DPI.into_iter().find(|&dpi| gives_size(dpi)).filter(|_| !gives_size(image.dpi()[0]))
}

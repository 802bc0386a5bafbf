//! Prints that were read, and what became of them.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::{finger_name, milliseconds};
use crate::{
    Decoded, Enrolled, Extractor, Flaw, Identification, Image, Outcome, Print, ReadOptions, Result, Verification,
};

/// A print of this quality or more is as good as most, and needs no advice.
const GOOD_QUALITY: u8 = 40;

/// The prints in one or more files.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// In the order of the files.
    pub prints: Vec<Print>,
    /// What a person should know about how they were read.
    pub notes: Vec<String>,
    origins: Vec<Option<Origin>>,
    took: Duration,
}

/// What is kept of a print's image.
#[derive(Debug, Clone, Copy)]
struct Origin {
    size: [usize; 2],
    dpi: [f32; 2],
    flaw: Flaw,
}

/// What was found in a print.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Findings {
    /// Its position, if that is known.
    pub finger: Option<String>,
    /// The width and height of its image, or else of its template at 500 dpi.
    pub size: [usize; 2],
    /// Its image's resolution, across and down.
    pub dpi: Option<[f32; 2]>,
    /// How many minutiae it has.
    pub minutiae: usize,
    /// Whether its template holds the ridges too.
    pub has_ridges: bool,
    /// How much evidence it holds, from 0 to 100.
    pub quality: u8,
    /// What to do about a poor one.
    pub reason: Option<String>,
}

/// What became of a print that was to be enrolled.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Enrolment {
    /// `enrolled`, `already_enrolled`, `low_quality`, `duplicate` or `error`.
    pub outcome: &'static str,
    /// Its id in the gallery, unless it was refused.
    pub print: Option<u64>,
    /// Its position, if that is known.
    pub finger: Option<String>,
    /// From 0 to 100.
    pub quality: Option<u8>,
    /// Why it was refused, or why it may need to be enrolled again.
    pub reason: Option<String>,
    /// What went wrong.
    pub error: Option<String>,
}

/// The answer to a query, with its times and advice.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Answered<A> {
    /// The answer itself.
    #[serde(flatten)]
    pub answer: A,
    /// From the files' bytes to their templates.
    pub extract_ms: f64,
    /// From there to the answer.
    pub search_ms: f64,
    /// What to do about an inconclusive print.
    pub reason: Option<String>,
}

/// An answer that holds a decision.
pub trait Decided {
    /// The decision.
    fn outcome(&self) -> Outcome;
}

impl Decided for Identification {
    fn outcome(&self) -> Outcome {
        self.outcome
    }
}

impl Decided for Verification {
    fn outcome(&self) -> Outcome {
        self.outcome
    }
}

impl Enrolment {
    /// For a file that gave no print.
    pub fn failed(error: String) -> Self {
        Self { outcome: "error", print: None, finger: None, quality: None, reason: None, error: Some(error) }
    }
}

impl Reading {
    /// Reads a file's bytes. Each print comes with the image that it was extracted from, if any.
    pub fn new(extractor: &Extractor, bytes: &[u8], options: &ReadOptions) -> Result<(Self, Vec<Option<Image>>)> {
        let start = Instant::now();
        let Decoded { prints, notes } = extractor.decode(bytes, options)?;
        let (prints, images): (Vec<Print>, Vec<Option<Image>>) = prints.into_iter().unzip();
        let origins = prints.iter().zip(&images).map(|(print, image)| {
            let image = image.as_ref()?;
            let flaw = Flaw::of(image, print.template());
            Some(Origin { size: [image.width(), image.height()], dpi: image.dpi(), flaw })
        });
        let origins = origins.collect();
        Ok((Self { prints, notes, origins, took: start.elapsed() }, images))
    }

    /// Adds another file of the same person.
    pub fn append(&mut self, other: Self) {
        self.prints.extend(other.prints);
        self.notes.extend(other.notes);
        self.origins.extend(other.origins);
        self.took += other.took;
    }

    /// One of its prints alone.
    pub fn only(&self, print: usize) -> Self {
        let (prints, origins) = (vec![self.prints[print].clone()], vec![self.origin(print)]);
        Self { prints, origins, ..Self::default() }
    }

    /// What was found in each print.
    pub fn findings(&self) -> impl Iterator<Item = Findings> {
        self.prints.iter().enumerate().map(|(index, print)| Findings {
            finger: finger_name(print.finger()),
            size: self.origin(index).map_or(print.template().size().map(usize::from), |origin| origin.size),
            dpi: self.origin(index).map(|origin| origin.dpi),
            minutiae: print.template().minutiae().len(),
            has_ridges: print.template().ridges().is_some(),
            quality: print.quality(),
            reason: (print.quality() < GOOD_QUALITY).then(|| self.reason(index)),
        })
    }

    /// Makes one query of all the prints.
    pub fn answer<A: Decided>(&self, search: impl FnOnce(&[Print]) -> Result<A>) -> Result<Answered<A>> {
        let start = Instant::now();
        let answer = search(&self.prints)?;
        let (extract_ms, search_ms) = (milliseconds(self.took), milliseconds(start.elapsed()));
        let reason = (answer.outcome() == Outcome::Inconclusive).then(|| self.why_inconclusive());
        Ok(Answered { answer, extract_ms, search_ms, reason })
    }

    /// Takes an outcome for each print from those that [`Enroller::enroll`](crate::Enroller::enroll) gave.
    pub fn enrolments(&self, outcomes: impl IntoIterator<Item = Result<Enrolled>>) -> Vec<Enrolment> {
        let enrolment = |((index, print), outcome): ((usize, &Print), Result<Enrolled>)| {
            let (finger, quality) = (finger_name(print.finger()), Some(print.quality()));
            let enrolled = match outcome {
                Ok(enrolled) => enrolled,
                Err(error) => return Enrolment { finger, quality, ..Enrolment::failed(error.to_string()) },
            };
            let reason = match &enrolled {
                Enrolled::Added { unproven: true, .. } => {
                    let cause = print.dpi_doubt().map_or_else(|| self.reason(index), |doubt| doubt.to_string());
                    Some(format!("the search for a duplicate was inconclusive: {cause}"))
                }
                Enrolled::Added { .. } | Enrolled::Already { .. } => self.strong_doubt(index),
                Enrolled::LowQuality { .. } => Some(self.reason(index)),
                Enrolled::Duplicate { subject, score } => Some(format!("matches {subject} with a score of {score:.1}")),
            };
            Enrolment { outcome: enrolled.outcome(), print: enrolled.print_id(), finger, quality, reason, error: None }
        };
        self.prints.iter().enumerate().zip(outcomes).map(enrolment).collect()
    }

    /// What to say before its prints are kept, if their resolution may be wrong.
    pub fn dpi_warning(&self) -> Option<String> {
        (0..self.prints.len()).find_map(|print| self.strong_doubt(print))
    }

    /// Its notes and that warning. A query needs the warning only if it finds nothing, and then has it as its reason.
    pub fn warnings(&self) -> Vec<String> {
        self.notes.iter().cloned().chain(self.dpi_warning()).collect()
    }

    /// Why a search for its prints that finds nothing cannot be trusted.
    pub fn why_inconclusive(&self) -> String {
        self.prints.iter().find_map(Print::dpi_doubt).map_or_else(|| self.reason(0), |doubt| doubt.to_string())
    }

    /// A template file had its warning when it was extracted.
    fn strong_doubt(&self, print: usize) -> Option<String> {
        self.origin(print)?;
        self.prints[print].dpi_doubt().filter(|doubt| doubt.is_strong()).map(|doubt| doubt.to_string())
    }

    /// Why a print's quality is not higher.
    fn reason(&self, print: usize) -> String {
        let flaw = self.origin(print).map(|origin| origin.flaw.to_string());
        flaw.unwrap_or_else(|| "too small: the template has too little of the finger".into())
    }

    fn origin(&self, print: usize) -> Option<Origin> {
        self.origins.get(print).copied().flatten()
    }
}

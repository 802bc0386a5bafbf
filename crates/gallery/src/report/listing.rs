//! Enrolled subjects and prints.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{date, finger_name};
use crate::{Finger, Subject};

/// An enrolled person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct SubjectSummary {
    /// Their name.
    pub subject: String,
    /// How many prints they have.
    pub prints: usize,
    /// The known positions among those.
    pub fingers: Vec<String>,
    /// When the first was enrolled, as in RFC 3339.
    pub enrolled_at: String,
}

/// An enrolled print.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct PrintSummary {
    /// Whose it is.
    pub subject: String,
    /// Its id.
    pub print: u64,
    /// Its position, if that is known.
    pub finger: Option<String>,
    /// When it was enrolled, as in RFC 3339.
    pub enrolled_at: String,
}

#[doc(hidden)]
impl Subject {
    /// Their line in a list.
    pub fn summary(&self) -> SubjectSummary {
        let fingers: BTreeSet<Finger> = self.prints.iter().map(|print| print.finger).collect();
        SubjectSummary {
            subject: self.name.clone(),
            prints: self.prints.len(),
            fingers: fingers.into_iter().filter_map(finger_name).collect(),
            enrolled_at: date(self.prints.first().map_or(0, |print| print.enrolled_at)),
        }
    }

    /// A line for each of their prints.
    pub fn print_summaries(&self) -> impl Iterator<Item = PrintSummary> {
        self.prints.iter().map(|print| PrintSummary {
            subject: self.name.clone(),
            print: print.id,
            finger: finger_name(print.finger),
            enrolled_at: date(print.enrolled_at),
        })
    }
}

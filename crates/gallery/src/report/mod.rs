//! Results as people and other programs get them.
//!
//! The command line, the server and the Python package all put out these types, so their fields have one name and one
//! meaning everywhere. A [`Reading`] gathers the prints of one person's files, and remembers what to say about each.

mod listing;
mod reading;

pub use listing::{PrintSummary, SubjectSummary};
pub use reading::{Answered, Decided, Enrolment, Findings, Reading};

use std::time::{Duration, UNIX_EPOCH};

use crate::Finger;

/// The last second of the year 9999, beyond which a date has no standard text.
const LAST_DATE: u64 = 253_402_300_799;

/// `None` where the position is unknown.
pub fn finger_name(finger: Finger) -> Option<String> {
    (finger != Finger::UNKNOWN).then(|| finger.to_string())
}

/// Seconds since 1970 as in RFC 3339.
pub(crate) fn date(seconds: u64) -> String {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds.min(LAST_DATE))).to_string()
}

/// To the microsecond.
pub fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

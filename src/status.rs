use std::process::ExitCode;

use ridgetree::Outcome;

/// How a command ended, from best to worst. A batch ends with its worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Success, or a match.
    #[default]
    Success = 0,
    /// No match, or a print that was refused.
    No = 1,
    Error = 2,
}

impl Status {
    pub fn worsen(&mut self, other: Self) {
        *self = other.max(*self);
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

impl From<Outcome> for Status {
    fn from(outcome: Outcome) -> Self {
        if outcome == Outcome::Match { Self::Success } else { Self::No }
    }
}

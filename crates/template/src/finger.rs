use std::{fmt, str::FromStr};

/// Which finger a print is of, numbered as in ISO 19794 and ANSI/NIST-ITL.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Finger(u8);

/// Text that names no finger.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a finger position: give 0 to 10, or a name such as right-index")]
pub struct UnknownFinger(String);

const NAMES: [&str; 11] = [
    "unknown",
    "right-thumb",
    "right-index",
    "right-middle",
    "right-ring",
    "right-little",
    "left-thumb",
    "left-index",
    "left-middle",
    "left-ring",
    "left-little",
];

impl Finger {
    /// The position was not recorded.
    pub const UNKNOWN: Self = Self(0);

    /// 0 is unknown, 1 to 5 run from the right thumb to the right little finger, and 6 to 10 do so on the left.
    pub fn from_code(code: u8) -> Option<Self> {
        (usize::from(code) < NAMES.len()).then_some(Self(code))
    }

    /// The number that [`Finger::from_code`] takes.
    pub fn code(self) -> u8 {
        self.0
    }
}

impl fmt::Display for Finger {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(NAMES[usize::from(self.0)])
    }
}

impl FromStr for Finger {
    type Err = UnknownFinger;

    fn from_str(text: &str) -> Result<Self, UnknownFinger> {
        let name = text.trim().to_lowercase().replace([' ', '_'], "-");
        let code = name.parse().ok().or_else(|| NAMES.iter().position(|known| *known == name).map(|code| code as u8));
        code.and_then(Self::from_code).ok_or_else(|| UnknownFinger(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_names_agree() {
        assert_eq!(" Left Index".parse(), "07".parse::<Finger>());
        assert_eq!("right_thumb".parse::<Finger>().unwrap().code(), 1);
        assert!("11".parse::<Finger>().is_err() && "thumb".parse::<Finger>().is_err());
    }
}

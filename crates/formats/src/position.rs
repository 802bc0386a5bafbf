use std::str::FromStr;

use ridgetree_template::Finger;

/// The finger or fingers that an impression shows.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Position {
    /// One finger, which may be [`Finger::UNKNOWN`].
    One(Finger),
    /// Fingers pressed side by side, from the picture's left.
    Slap(Vec<Finger>),
}

/// Text that names no position.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a finger position: give 0 to 15, or a name such as right-index, left-thumb or right-slap")]
pub struct UnknownPosition(String);

impl Default for Position {
    fn default() -> Self {
        Self::One(Finger::UNKNOWN)
    }
}

impl Position {
    /// Reads the codes that ISO 19794 and ANSI/NIST-ITL share. Gives `None` for palms, feet and unassigned codes.
    pub fn from_code(code: u8) -> Option<Self> {
        let fingers: &[u8] = match code {
            0..=10 => &[code],
            11 => &[1],
            12 => &[6],
            13 => &[2, 3, 4, 5],
            14 => &[10, 9, 8, 7],
            15 => &[6, 1],
            // An extra digit, unknown skin, or a finger's tip or whole length.
            16..=19 => &[0],
            40..=42 => &[code - 38, code - 37],
            43..=45 => &[code - 35, code - 36],
            46 => &[7, 2],
            47..=48 => &[code - 45, code - 44, code - 43],
            49..=50 => &[code - 40, code - 41, code - 42],
            _ => return None,
        };
        Some(match fingers {
            [code] => Self::One(Finger::from_code(*code)?),
            codes => Self::Slap(codes.iter().copied().filter_map(Finger::from_code).collect()),
        })
    }

    /// The fingers that are known to show, from the picture's left.
    pub fn fingers(&self) -> &[Finger] {
        match self {
            Self::One(Finger::UNKNOWN) => &[],
            Self::One(finger) => std::slice::from_ref(finger),
            Self::Slap(fingers) => fingers,
        }
    }

    /// The one finger; unknown for a slap.
    pub fn finger(&self) -> Finger {
        match self {
            Self::One(finger) => *finger,
            Self::Slap(_) => Finger::UNKNOWN,
        }
    }
}

impl FromStr for Position {
    type Err = UnknownPosition;

    /// Takes a code, or a hand and a finger in either order and any case: `7`, `Left Index`, `index_l`, `LeftIndex`.
    fn from_str(text: &str) -> Result<Self, UnknownPosition> {
        // A spreadsheet or a data frame may save 7 as 7.0.
        let number = text.trim().trim_end_matches(".0").parse().ok();
        number.or_else(|| named_code(text)).and_then(Self::from_code).ok_or_else(|| UnknownPosition(text.to_owned()))
    }
}

fn named_code(text: &str) -> Option<u8> {
    /// The codes on the right hand and on the left.
    const PARTS: [(&[&str], [u8; 2]); 6] = [
        (&["thumb"], [1, 6]),
        (&["index", "fore", "pointer"], [2, 7]),
        (&["middle"], [3, 8]),
        (&["ring"], [4, 9]),
        (&["little", "pinky", "pinkie", "small"], [5, 10]),
        (&["slap", "four", "fourslap"], [13, 14]),
    ];
    let letters: String = text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let name =
        ["fingers", "finger", "hand", "plain", "rolled"].iter().fold(letters, |name, word| name.replace(word, ""));
    match name.as_str() {
        "unknown" => return Some(0),
        "thumbs" | "boththumbs" => return Some(15),
        _ => {}
    }
    [("right", 0), ("r", 0), ("left", 1), ("l", 1)].into_iter().find_map(|(hand, side)| {
        let rests = [name.strip_prefix(hand), name.strip_suffix(hand)];
        let (_, codes) = PARTS.iter().find(|(names, _)| rests.iter().flatten().any(|rest| names.contains(rest)))?;
        Some(codes[side])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_numbers_agree() {
        let same = [
            ("Left Index", 7),
            ("index finger (L)", 7),
            ("RightRing", 4),
            ("ring_l", 9),
            ("R. little", 5),
            ("left-pinky", 10),
            (" 07 ", 7),
            ("10.0", 10),
            ("11", 1),
            ("Plain right four fingers", 13),
            ("thumbs", 15),
        ];
        for (text, code) in same {
            assert_eq!(text.parse().ok(), Position::from_code(code), "{text}");
        }
        for finger in (0..=10).filter_map(Finger::from_code) {
            assert_eq!(finger.to_string().parse(), Ok(Position::One(finger)));
        }
        for text in ["", "thumb", "ring", "little", "21", "left toe"] {
            assert!(text.parse::<Position>().is_err(), "{text}");
        }
    }

    #[test]
    fn slaps_run_from_the_left() {
        for (code, fingers) in [(42, &[4, 5][..]), (43, &[8, 7]), (48, &[3, 4, 5]), (50, &[10, 9, 8])] {
            let fingers = fingers.iter().copied().filter_map(Finger::from_code).collect();
            assert_eq!(Position::from_code(code), Some(Position::Slap(fingers)));
        }
    }
}

use std::fmt;

use unicode_normalization::UnicodeNormalization;

/// A subject's name, in Unicode NFC. Names are compared exactly, so letter case and spaces count.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub(crate) String);

/// Why text cannot name a subject.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BadName {
    #[error("the subject's name is empty")]
    Empty,
    #[error("the subject's name is over the limit of {} characters", Name::MAX_CHARS)]
    TooLong,
    #[error("the subject's name {0:?} holds a control character")]
    Control(String),
}

impl Name {
    /// As many as the longest file name has, since subjects are often named after files.
    pub const MAX_CHARS: usize = 255;

    /// Normalises the text and checks it.
    pub fn new(text: &str) -> Result<Self, BadName> {
        let name: String = text.nfc().take(Self::MAX_CHARS + 1).collect();
        if name.chars().count() > Self::MAX_CHARS {
            Err(BadName::TooLong)
        } else if name.trim().is_empty() {
            Err(BadName::Empty)
        } else if name.contains(char::is_control) {
            Err(BadName::Control(name))
        } else {
            Ok(Self(name))
        }
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_composition_of_accents_is_ignored() {
        assert_eq!(Name::new("Jose\u{301}"), Name::new("Jos\u{e9}"));
        assert_ne!(Name::new("jose"), Name::new("Jose"));
    }

    #[test]
    fn names_that_cannot_be_shown_are_refused() {
        assert_eq!(Name::new("  "), Err(BadName::Empty));
        assert!(matches!(Name::new("a\u{1b}[2J"), Err(BadName::Control(_))));
        assert!(Name::new(&"語".repeat(Name::MAX_CHARS)).is_ok());
        assert_eq!(Name::new(&"a".repeat(Name::MAX_CHARS + 1)), Err(BadName::TooLong));
    }
}

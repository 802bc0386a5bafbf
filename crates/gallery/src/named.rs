//! Options as people write them.

use crate::{Error, FormatError, Image, Method, ReadOptions, Result, VotingMethod};

impl Method {
    /// `auto`, `exhaustive`, `paths` or `sift`. Only the last two can be `published`.
    pub fn named(name: &str, published: bool) -> Result<Self> {
        match (name, VotingMethod::ALL.into_iter().find(|method| method.name() == name)) {
            (_, Some(method)) => Ok(Self::Voting { method, published }),
            ("auto" | "exhaustive", _) if published => {
                Err(Error::Parameter("--published needs --method paths or sift".into()))
            }
            ("auto", _) => Ok(Self::Auto),
            ("exhaustive", _) => Ok(Self::Exhaustive),
            _ => Err(Error::Option { name: "method", range: "auto, exhaustive, paths or sift" }),
        }
    }
}

impl ReadOptions {
    /// The width and height in text such as `256x288`.
    pub fn parse_size(text: &str) -> Result<[usize; 2]> {
        let sides = text.split_once(['x', 'X', '×']).and_then(|(x, y)| x.parse().ok().zip(y.parse().ok()));
        let range = "a width and a height in pixels, such as 256x288";
        let (width, height) = sides.ok_or(Error::Option { name: "a size", range })?;
        Image::check_size(width, height).map_err(FormatError::from)?;
        Ok([width, height])
    }
}

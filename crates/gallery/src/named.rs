//! Options and outcomes as people write them.

use crate::{
    EnrollOptions, Error, FormatError, Image, Method, Outcome, ReadOptions, Result, SearchOptions, VotingMethod,
};

#[doc(hidden)]
impl Method {
    /// `auto`, `exhaustive`, `paths` or `sift`. Only the last two can be `published`.
    pub fn named(name: &str, published: bool) -> Result<Self> {
        match (name, VotingMethod::ALL.into_iter().find(|method| method.name() == name)) {
            (_, Some(method)) => Ok(Self::Voting { method, published }),
            ("auto" | "exhaustive", _) if published => {
                Err(Error::Parameter("published needs the method paths or sift".into()))
            }
            ("auto", _) => Ok(Self::Auto),
            ("exhaustive", _) => Ok(Self::Exhaustive),
            _ => Err(Error::Option { name: "method", range: "auto, exhaustive, paths or sift" }),
        }
    }
}

impl Outcome {
    /// `match`, `no_match` or `inconclusive`.
    pub fn name(self) -> &'static str {
        ["match", "no_match", "inconclusive"][self as usize]
    }
}

#[doc(hidden)]
impl SearchOptions {
    /// The defaults, but for what is stated.
    pub fn stated(top: Option<usize>, fpir: Option<f64>, effort: Option<f32>, method: Method) -> Self {
        let usual = Self::default();
        Self {
            top: top.unwrap_or(usual.top),
            fpir: fpir.unwrap_or(usual.fpir),
            effort: effort.unwrap_or(usual.effort),
            method,
            ..usual
        }
    }
}

#[doc(hidden)]
impl EnrollOptions {
    /// The defaults, but for what is stated. An `fpir` is for a `unique` enrolment alone.
    pub fn stated(min_quality: Option<u8>, unique: bool, fpir: Option<f64>) -> Result<Self> {
        let search = SearchOptions::stated(None, fpir, None, Method::Auto);
        search.check()?;
        if min_quality > Some(100) {
            return Err(Error::Option { name: "min_quality", range: "from 0 to 100" });
        } else if fpir.is_some() && !unique {
            return Err(Error::Option { name: "fpir", range: "given with unique" });
        }
        Ok(Self { min_quality, unique: unique.then_some(search), ..Self::default() })
    }
}

#[doc(hidden)]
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

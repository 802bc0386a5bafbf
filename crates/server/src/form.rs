//! A request's parameters and files.
//!
//! Parameters come in the query string or as a multipart form's text fields. Any other body is one file. A subject's name
//! is always a parameter, since clients and proxies rewrite `/`, `.` and `..` in a path even when they are escaped.

use std::convert::Infallible;

use axum::{
    body::Bytes,
    http::{header, request::Parts},
};
use percent_encoding::percent_decode_str;
use ridgetree::{Position, ReadOptions, SearchOptions};
use serde::{Deserialize, de::DeserializeOwned};
use utoipa::IntoParams;

use crate::problem::{Problem, Result};

/// Room for the most files in a query, and for every parameter.
const MAX_PARTS: usize = SearchOptions::MAX_PROBES + 16;

/// Room for the longest name, however it is composed.
const MAX_TEXT_BYTES: usize = 8 << 10;

/// The fields of files that state no position. A comparison has two sides.
const PLAIN_FIELDS: [&str; 3] = ["file", "a", "b"];

const READ_PARAMETERS: [&str; 3] = ["dpi", "finger", "raw"];

/// What the caller knows and a file may not say.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReadParameters {
    /// The resolution, in place of the files' own.
    dpi: Option<f32>,
    /// The position of prints that state none: 0 to 15, or a name such as `right-index` or `left-slap`.
    finger: Option<String>,
    /// The size of headerless images of one byte a pixel, such as `256x288`.
    raw: Option<String>,
}

/// For a route that has none of its own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoParameters {}

pub struct Form {
    parameters: Vec<(String, String)>,
    files: Vec<File>,
}

#[derive(Clone)]
pub struct File {
    pub field: String,
    /// What messages call it.
    pub name: String,
    pub bytes: Bytes,
}

impl File {
    pub fn position(&self) -> Result<Option<Position>> {
        let stated = (!PLAIN_FIELDS.contains(&self.field.as_str())).then(|| self.field.parse()).transpose();
        stated.map_err(|cause| Problem::invalid(format_args!("a file's field is `file` or its position, and {cause}")))
    }
}

impl Form {
    pub async fn parse(head: &Parts, body: Bytes) -> Result<Self> {
        let query = head.uri.query().unwrap_or_default();
        // Replacing what is not UTF-8, as the parser would, could turn two people's names into one.
        percent_decode_str(query).decode_utf8().map_err(|_| Problem::invalid("the query string is not UTF-8"))?;
        let mut form =
            Self { parameters: form_urlencoded::parse(query.as_bytes()).into_owned().collect(), files: Vec::new() };
        let media_type = head.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        match media_type.map(multer::parse_boundary) {
            Some(Ok(boundary)) => form.add_parts(body, boundary).await?,
            Some(Err(cause @ multer::Error::NoBoundary)) => return Err(Problem::invalid(cause)),
            _ if body.is_empty() => {}
            _ => form.files.push(File { field: PLAIN_FIELDS[0].into(), name: "the body".into(), bytes: body }),
        }
        Ok(form)
    }

    async fn add_parts(&mut self, body: Bytes, boundary: String) -> Result<()> {
        let malformed = |cause| Problem::invalid(format_args!("the form is malformed: {cause}"));
        let mut parts = multer::Multipart::new(futures_util::stream::iter([Ok::<_, Infallible>(body)]), boundary);
        while let Some(part) = parts.next_field().await.map_err(malformed)? {
            if part.index() >= MAX_PARTS {
                return Err(Problem::invalid(format_args!("a form has at most {MAX_PARTS} fields")));
            }
            let field = part.name().unwrap_or_default().to_owned();
            let name = part.file_name().or(PLAIN_FIELDS.into_iter().find(|&plain| plain == field)).map(str::to_owned);
            let bytes = part.bytes().await.map_err(malformed)?;
            match (name, str::from_utf8(&bytes)) {
                (Some(name), _) => self.files.push(File { field, name, bytes }),
                (None, Ok(text)) if text.len() <= MAX_TEXT_BYTES => self.parameters.push((field, text.to_owned())),
                _ => {
                    return Err(Problem::invalid(format_args!(
                        "the field {field:?} is neither a short text in UTF-8 nor a named file"
                    )));
                }
            }
        }
        Ok(())
    }

    pub fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    /// At least one.
    pub fn files(&self) -> Result<&[File]> {
        let missing = || Problem::invalid("send a print as the body, or in the field `file` of a multipart form");
        self.has_files().then_some(&self.files[..]).ok_or_else(missing)
    }

    /// The route's own. Each such type denies unknown fields, so that a misspelt `unique` is never passed over.
    pub fn parameters<T: DeserializeOwned>(&self) -> Result<T> {
        self.those(|name| !self.has_files() || !READ_PARAMETERS.contains(&name))
    }

    pub fn read_options(&self) -> Result<ReadOptions> {
        let ReadParameters { dpi, finger, raw } = self.those(|name| READ_PARAMETERS.contains(&name))?;
        let position = finger.map(|text| text.parse()).transpose().map_err(Problem::invalid)?;
        let raw = raw.as_deref().map(ReadOptions::parse_size).transpose().map_err(Problem::invalid)?;
        Ok(ReadOptions { dpi, raw, position, ..Default::default() })
    }

    fn those<T: DeserializeOwned>(&self, wanted: impl Fn(&str) -> bool) -> Result<T> {
        let pairs = self.parameters.iter().filter(|(name, _)| wanted(name));
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
        let fields = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
        serde_path_to_error::deserialize(fields)
            .map_err(|cause| Problem::invalid(format_args!("bad parameter: {cause}")))
    }
}

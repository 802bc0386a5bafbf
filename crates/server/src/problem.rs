//! Errors as RFC 9457 has them.

use std::fmt::Display;

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use ridgetree::{ErrorKind, report::Enrolment};
use serde::Serialize;
use utoipa::ToSchema;

use crate::log;

pub const MEDIA_TYPE: &str = "application/problem+json";

/// A full queue drains in about a second or two.
const RETRY_AFTER_SECONDS: u16 = 1;

pub type Result<T> = std::result::Result<T, Problem>;

/// Why a request failed, as in RFC 9457.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Problem {
    /// The response's status.
    status: u16,
    /// The status in words.
    title: &'static str,
    /// The cause, for a program.
    code: &'static str,
    /// The cause, for a person.
    detail: String,
    /// Where an enrolment was refused in part or whole, what became of each print.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    prints: Vec<Enrolment>,
}

/// A problem's code, which its response carries for the audit log.
#[derive(Clone, Copy)]
pub struct Code(pub &'static str);

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl Display) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self { status: status.as_u16(), title, code, detail: detail.to_string(), prints: Vec::new() }
    }

    /// The status and the code of a kind of error.
    pub fn sort(kind: ErrorKind) -> (StatusCode, &'static str) {
        match kind {
            ErrorKind::Unreadable => (StatusCode::UNPROCESSABLE_ENTITY, "unreadable"),
            ErrorKind::Invalid => (StatusCode::BAD_REQUEST, "invalid"),
            ErrorKind::NotFound => (StatusCode::NOT_FOUND, "not_found"),
            ErrorKind::Conflict => (StatusCode::CONFLICT, "conflict"),
            ErrorKind::ReadOnly => (StatusCode::FORBIDDEN, "read_only"),
            ErrorKind::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
            _ => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
        }
    }

    fn of(kind: ErrorKind, detail: impl Display) -> Self {
        let (status, code) = Self::sort(kind);
        Self::new(status, code, detail)
    }

    pub fn invalid(detail: impl Display) -> Self {
        Self::of(ErrorKind::Invalid, detail)
    }

    pub fn forbidden(detail: impl Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, "scope", detail)
    }

    pub fn too_slow(detail: impl Display) -> Self {
        Self::new(StatusCode::REQUEST_TIMEOUT, "timeout", detail)
    }

    pub fn busy(detail: impl Display) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, "busy", detail)
    }

    /// The cause may name files and hosts, so only the operator is told it.
    pub fn unavailable(cause: impl Display) -> Self {
        log(cause);
        let detail = "a service or file that the server needs did not answer: the request can safely be sent again";
        Self::of(ErrorKind::Unavailable, detail)
    }

    pub fn internal(cause: impl Display) -> Self {
        log(cause);
        Self::of(ErrorKind::Storage, "the server failed: its standard error has the cause")
    }

    /// Names the file that is at fault.
    pub fn in_file(self, name: &str) -> Self {
        Self { detail: format!("{name}: {}", self.detail), ..self }
    }

    pub fn with_prints(self, prints: Vec<Enrolment>) -> Self {
        Self { prints, ..self }
    }
}

impl From<ridgetree::Error> for Problem {
    fn from(error: ridgetree::Error) -> Self {
        match error.kind() {
            ErrorKind::Unavailable => Self::unavailable(error),
            ErrorKind::Storage => Self::internal(error),
            kind => Self::of(kind, error),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(&self)).into_response();
        response.extensions_mut().insert(Code(self.code));
        response.headers_mut().extend(match status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            StatusCode::REQUEST_TIMEOUT => Some((header::CONNECTION, HeaderValue::from_static("close"))),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some((header::RETRY_AFTER, RETRY_AFTER_SECONDS.into()))
            }
            _ => None,
        });
        response
    }
}

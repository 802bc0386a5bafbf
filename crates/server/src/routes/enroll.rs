//! Adding prints.

use std::sync::Arc;

use axum::{Extension, Json, http::StatusCode};
use ridgetree::{EnrollOptions, Enrolled, TokenScope, report::Enrolment};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Admitted, PrintFile, PrintFiles};
use crate::{
    form::ReadParameters,
    problem::{Problem, Result},
};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Enroll {
    /// Whose prints they are. The subject is made if they are new.
    subject: String,
    /// Refuse a finger that another subject has. The check and the enrolment are one atomic step.
    unique: Option<bool>,
    /// With `unique`, the share of new fingers that may be refused by mistake. The default is 0.001.
    fpir: Option<f64>,
    /// Refuse prints of a lower quality, from 0 to 100. The default is 10, or 25 with `unique`.
    min_quality: Option<u8>,
}

/// An enrolment in which no print was refused.
#[derive(Serialize, ToSchema)]
pub struct Accepted {
    /// Whose prints they are.
    subject: String,
    /// What became of each, in the order of the files.
    prints: Vec<Enrolment>,
    /// What a person should know about how the files were read.
    notes: Vec<String>,
}

/// Add one person's prints
///
/// The answer comes once they are durable and searchable. Sending the request again adds nothing twice. Any refusal is
/// an error, whose `prints` say what became of each print.
#[utoipa::path(
    post, path = "/v1/enroll", tag = "enroll", security(("token" = ["enroll"])), params(Enroll, ReadParameters),
    request_body(content((PrintFile = "application/octet-stream"), (PrintFiles = "multipart/form-data"))),
    responses(
        (status = 201, description = "Every print is enrolled, and at least one is new.", body = Accepted),
        (status = 200, description = "The subject had every print already.", body = Accepted),
        (status = 409, description = "Another subject has a finger, or what this one has rules a print out."),
        (status = 422, description = "A file holds no usable print, or a print's quality is too low."),
    ),
)]
pub async fn enroll(Extension(call): Admitted) -> Result<(StatusCode, Json<Accepted>)> {
    let Enroll { subject, unique, fpir, min_quality } = call.form.parameters()?;
    call.concerns(&subject);
    let options = EnrollOptions::stated(min_quality, unique.unwrap_or(false), fpir)?;
    let reading = Arc::new(call.work(|call, gallery| call.read(&gallery.extractor()?)).await?);
    call.announce().await?;
    let outcomes = call.app.committer.enroll(subject.clone(), reading.clone(), options).await?;

    for outcome in &outcomes {
        if let Ok(Enrolled::Duplicate { subject, .. }) = outcome {
            call.concerns(subject);
        }
    }
    let (status, outcome) = outcomes.iter().map(verdict).max_by_key(|&(status, _)| gravity(status)).unwrap_or_default();
    let mut prints = reading.enrolments(outcomes);
    if !call.caller.token.allows(TokenScope::Search) {
        // Naming the other subject would be an identification.
        for print in prints.iter_mut().filter(|print| print.outcome == "duplicate") {
            print.reason = Some("another subject has this finger".into());
        }
    }
    if status.is_success() {
        call.ended_in(outcome);
        return Ok((status, Json(Accepted { subject, prints, notes: reading.notes.clone() })));
    }
    let refused = prints.iter().filter(|print| print.print.is_none());
    let causes: Vec<_> = refused.filter_map(|print| print.error.as_deref().or(print.reason.as_deref())).collect();
    Err(Problem::new(status, outcome, causes.join("; ")).with_prints(prints))
}

/// The status and the code that one print would give.
fn verdict(outcome: &ridgetree::Result<Enrolled>) -> (StatusCode, &'static str) {
    match outcome {
        Ok(enrolled @ Enrolled::Already { .. }) => (StatusCode::OK, enrolled.outcome()),
        Ok(enrolled @ Enrolled::Added { .. }) => (StatusCode::CREATED, enrolled.outcome()),
        Ok(enrolled @ Enrolled::Duplicate { .. }) => (StatusCode::CONFLICT, enrolled.outcome()),
        Ok(refused) => (StatusCode::UNPROCESSABLE_ENTITY, refused.outcome()),
        Err(error) => Problem::sort(error.kind()),
    }
}

/// The gravest print decides the response. A duplicate must never hide behind a poor print.
fn gravity(status: StatusCode) -> (bool, u16) {
    (status == StatusCode::CONFLICT, status.as_u16())
}

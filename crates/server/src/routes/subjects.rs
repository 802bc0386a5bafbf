//! Listing, renaming, merging and removing.

use axum::{Extension, Json, http::StatusCode};
use ridgetree::{
    Error, Removed, Subject,
    report::{PrintSummary, SubjectSummary},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Admitted, OneSubject};
use crate::problem::{Problem, Result};

const USUAL_PAGE: usize = 100;
const MAX_PAGE: usize = 1000;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the page before.
    after: Option<u64>,
    /// How many subjects to list, from 1 to 1,000. The default is 100.
    limit: Option<usize>,
}

/// Some of the subjects.
#[derive(Serialize, ToSchema)]
pub struct Page {
    /// In order of enrolment.
    subjects: Vec<SubjectSummary>,
    /// Where the next page starts, unless this is the last.
    next: Option<u64>,
    /// How many subjects the gallery has.
    total: u64,
}

/// List the subjects, a page at a time
#[utoipa::path(
    get, path = "/v1/subjects", tag = "subjects", security(("token" = ["admin"])), params(Paging),
    responses((status = 200, description = "A page.", body = Page)),
)]
pub async fn list_subjects(Extension(call): Admitted) -> Result<Json<Page>> {
    let Paging { after, limit } = call.form.parameters()?;
    let limit = limit.unwrap_or(USUAL_PAGE);
    if !(1..=MAX_PAGE).contains(&limit) {
        return Err(Problem::invalid(format_args!("limit must be from 1 to {MAX_PAGE}")));
    }
    let page = call.work(move |_, gallery| Ok(gallery.page(after.unwrap_or(0), limit)?)).await?;
    Ok(Json(Page {
        subjects: page.subjects.iter().map(Subject::summary).collect(),
        next: page.next,
        total: page.total,
    }))
}

/// One subject.
#[derive(Serialize, ToSchema)]
pub struct Shown {
    /// Their name.
    subject: String,
    /// Their prints, oldest first.
    prints: Vec<PrintSummary>,
}

/// List one subject's prints
#[utoipa::path(
    get, path = "/v1/subject", tag = "subjects", security(("token" = ["admin"])), params(OneSubject),
    responses(
        (status = 200, description = "The subject.", body = Shown),
        (status = 404, description = "No such subject is enrolled."),
    ),
)]
pub async fn show_subject(Extension(call): Admitted) -> Result<Json<Shown>> {
    let OneSubject { subject } = call.form.parameters()?;
    call.concerns(&subject);
    let found = call.work(move |_, gallery| Ok(gallery.subject(&subject)?)).await?;
    Ok(Json(Shown { prints: found.print_summaries().collect(), subject: found.name }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Removal {
    /// The subject's name.
    subject: String,
    /// Remove only their print with this id.
    print: Option<u64>,
    /// Rewrite the index without the prints now, and not with the first change a day later.
    now: Option<bool>,
}

/// Remove a subject, or one of their prints, for good
#[utoipa::path(
    delete, path = "/v1/subject", tag = "subjects", security(("token" = ["admin"])), params(Removal),
    responses(
        (status = 200, description = "What was removed.", body = Removed),
        (status = 404, description = "No such subject is enrolled, or they have no such print."),
    ),
)]
pub async fn remove(Extension(call): Admitted) -> Result<Json<Removed>> {
    let Removal { subject, print, now } = call.form.parameters()?;
    call.change(&[&subject.clone()], move |gallery| {
        let removed = match print {
            None => gallery.remove(&subject)?,
            Some(id) if gallery.subject(&subject)?.prints.iter().any(|own| own.id == id) => gallery.remove_print(id)?,
            Some(id) => return Err(Error::NoPrint(id)),
        };
        now.unwrap_or(false).then(|| gallery.purge()).transpose()?;
        Ok(Json(removed))
    })
    .await
}

#[derive(Clone, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Move {
    /// The name that goes.
    from: String,
    /// The name that its prints get.
    to: String,
}

/// Give a subject a name that no other has
#[utoipa::path(
    post, path = "/v1/rename", tag = "subjects", security(("token" = ["admin"])), params(Move),
    responses(
        (status = 204, description = "Done."),
        (status = 404, description = "No such subject is enrolled."),
        (status = 409, description = "Another subject has the name."),
    ),
)]
pub async fn rename(Extension(call): Admitted) -> Result<StatusCode> {
    let names: Move = call.form.parameters()?;
    let Move { from, to } = names.clone();
    call.change(&[&names.from, &names.to], move |gallery| gallery.rename(&from, &to)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Give all of one subject's prints to another
#[utoipa::path(
    post, path = "/v1/merge", tag = "subjects", security(("token" = ["admin"])), params(Move),
    responses(
        (status = 204, description = "Done."),
        (status = 404, description = "One of them is not enrolled."),
        (status = 409, description = "Together they have too many prints."),
    ),
)]
pub async fn merge(Extension(call): Admitted) -> Result<StatusCode> {
    let names: Move = call.form.parameters()?;
    let Move { from, to } = names.clone();
    call.change(&[&names.from, &names.to], move |gallery| gallery.merge(&from, &to)).await?;
    Ok(StatusCode::NO_CONTENT)
}

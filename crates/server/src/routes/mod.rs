//! The routes. Each describes itself for the OpenAPI document, with the scopes that the gate then asks for.

mod drawings;
mod duplicates;
mod enroll;
mod search;
mod status;
mod subjects;

use std::sync::Arc;

use axum::Extension;
use ridgetree::{Identification, Verification};
use search::Inspected;
use serde::Deserialize;
use utoipa::{IntoParams, OpenApi, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{app::App, call::Call, problem::Problem};

type Admitted = Extension<Arc<Call>>;

#[derive(OpenApi)]
#[openapi(
    info(title = "ridgetree", description = "Fingerprint identification."),
    components(schemas(Problem, Identification, Verification, Inspected))
)]
struct Document;

/// An image or a template, in any known format.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
struct PrintFile(Vec<u8>);

/// One person's files. A field may be named after its file's position instead, such as `right-index`.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes a body")]
struct PrintFiles {
    file: Vec<PrintFile>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct OneSubject {
    /// The subject's name.
    subject: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct TwoSubjects {
    /// One subject's name.
    subject: String,
    /// The other's.
    other: String,
}

pub fn all() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(enroll::enroll))
        .routes(routes!(search::identify))
        .routes(routes!(search::verify))
        .routes(routes!(search::compare))
        .routes(routes!(search::inspect))
        .routes(routes!(subjects::list_subjects))
        .routes(routes!(subjects::show_subject, subjects::remove))
        .routes(routes!(subjects::rename))
        .routes(routes!(subjects::merge))
        .routes(routes!(duplicates::dedup_status, duplicates::start_dedup, duplicates::stop_dedup))
        .routes(routes!(duplicates::duplicates))
        .routes(routes!(duplicates::not_duplicate))
        .routes(routes!(drawings::draw_findings))
        .routes(routes!(drawings::draw_match))
        .routes(routes!(drawings::draw_duplicate))
        .routes(routes!(status::token))
        .routes(routes!(status::info))
        .routes(routes!(status::samples))
        .routes(routes!(status::health))
        .routes(routes!(status::metrics))
}

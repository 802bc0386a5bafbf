//! How the server and its gallery are.

use std::sync::Arc;

use axum::{Extension, Json, extract::State, http::header, response::IntoResponse};
use base64::prelude::{BASE64_STANDARD, Engine};
use ridgetree::{Info, Token};
use serde::Serialize;
use utoipa::ToSchema;

use super::Admitted;
use crate::{
    app::App,
    form::NoParameters,
    problem::{Problem, Result},
};

/// Show the name and scopes of the token that is sent
#[utoipa::path(
    get, path = "/v1/token", tag = "status", security(("token" = ["search"]), ("token" = ["enroll"])),
    responses((status = 200, description = "The token.", body = Token)),
)]
pub async fn token(Extension(call): Admitted) -> Result<Json<Token>> {
    let NoParameters {} = call.form.parameters()?;
    Ok(Json(call.caller.token.clone()))
}

/// Show the gallery's counts, sizes and versions
#[utoipa::path(
    get, path = "/v1/info", tag = "status", security(("token" = ["admin"])),
    responses((status = 200, description = "What `ridgetree info --json` prints.", body = Object)),
)]
pub async fn info(Extension(call): Admitted) -> Result<Json<Info>> {
    let NoParameters {} = call.form.parameters()?;
    call.work(|_, gallery| Ok(Json(gallery.info()?))).await
}

/// A made-up print.
#[derive(Serialize, ToSchema)]
pub struct Sample {
    /// Its file's name.
    name: String,
    /// Its picture, in Base64.
    png: String,
}

/// List the demo's prints to try
#[utoipa::path(
    get, path = "/v1/samples", tag = "status", security(("token" = ["search"]), ("token" = ["enroll"])),
    responses((status = 200, description = "None, outside the demo.", body = Vec<Sample>)),
)]
pub async fn samples(Extension(call): Admitted) -> Result<Json<Vec<Sample>>> {
    let NoParameters {} = call.form.parameters()?;
    let samples = call.app.config.samples.iter();
    Ok(Json(
        samples.map(|sample| Sample { name: sample.name.clone(), png: BASE64_STANDARD.encode(&sample.png) }).collect(),
    ))
}

/// Check that the server can read its store
#[utoipa::path(
    get, path = "/healthz", tag = "status",
    responses(
        (status = 200, description = "It can.", body = str),
        (status = 503, description = "It cannot.", body = Problem, content_type = "application/problem+json"),
    ),
)]
pub async fn health(State(app): State<Arc<App>>) -> Result<&'static str> {
    let gallery = app.gallery.clone();
    app.lookups.run(move || gallery.authenticate("").map(|_| "ok\n").map_err(Problem::unavailable)).await
}

/// Get counts and times for Prometheus
#[utoipa::path(
    get, path = "/metrics", tag = "status",
    responses((status = 200, description = "The metrics.", body = str, content_type = "application/openmetrics-text")),
)]
pub async fn metrics(State(app): State<Arc<App>>) -> Result<impl IntoResponse> {
    let queued = usize::from(app.config.limits.queue) - app.queue.available_permits();
    Ok(([(header::CONTENT_TYPE, crate::metrics::MEDIA_TYPE)], app.metrics.encode(queued).map_err(Problem::internal)?))
}

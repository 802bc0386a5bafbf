//! Finding and reviewing the subjects who are enrolled more than once.

use std::sync::Arc;

use axum::{Extension, Json, http::StatusCode};
use ridgetree::{DedupOptions, DedupProgress, DuplicatePair, Duplicates};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Admitted, TwoSubjects};
use crate::{
    call::Call,
    dedup_job::Activity,
    form::NoParameters,
    problem::{Problem, Result},
};

/// Where the search for duplicates stands.
#[derive(Serialize, ToSchema)]
pub struct Job {
    state: JobState,
    /// How many of the gallery's changes it has been through, on whatever server.
    done: u64,
    /// How many there are.
    total: u64,
    /// The effort of those searches.
    effort: f32,
    /// Their rate of false pairs to review.
    review_fpir: f64,
    /// Why it failed.
    error: Option<Problem>,
}

/// `running` and `failed` are this server's. `unfinished` means that prints are left, which another may be searching.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum JobState {
    Running,
    Failed,
    Unfinished,
    Finished,
}

async fn job(call: &Arc<Call>) -> Result<Json<Job>> {
    // In this order, a run that ends in between is never taken for an unfinished one.
    let activity = call.app.dedup.activity();
    let DedupProgress { done, total, options, .. } = progress(call).await?;
    let (state, error) = match activity {
        Activity::Running | Activity::Stopping => (JobState::Running, None),
        _ if done == total => (JobState::Finished, None),
        Activity::Failed(problem) => (JobState::Failed, Some(problem)),
        Activity::Idle => (JobState::Unfinished, None),
    };
    Ok(Json(Job { state, done, total, effort: options.effort, review_fpir: options.review_fpir, error }))
}

async fn progress(call: &Arc<Call>) -> Result<DedupProgress> {
    call.work(|_, gallery| Ok(gallery.dedup_progress()?)).await
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Start {
    /// Search every print again.
    restart: Option<bool>,
    /// The work spent in the index. The default is the last run's, or else 1.
    effort: Option<f32>,
    /// The false pairs to review for each subject, at most. The default is the last run's, or else 0.0002.
    review_fpir: Option<f64>,
}

/// Start the search for duplicates
///
/// It goes on from where any earlier run stopped, unless that had another `effort` or `review_fpir`. If it is running,
/// nothing changes.
#[utoipa::path(
    post, path = "/v1/dedup", tag = "duplicates", security(("token" = ["admin"])), params(Start),
    responses((status = 202, description = "It has started.", body = Job)),
)]
pub async fn start_dedup(Extension(call): Admitted) -> Result<(StatusCode, Json<Job>)> {
    let (Start { restart, effort, review_fpir }, last) = (call.form.parameters()?, progress(&call).await?.options);
    let options = DedupOptions {
        restart: restart.unwrap_or(false),
        effort: effort.unwrap_or(last.effort),
        review_fpir: review_fpir.unwrap_or(last.review_fpir),
        ..last
    };
    options.check()?;
    call.announce().await?;
    call.app.dedup.start(options)?;
    Ok((StatusCode::ACCEPTED, job(&call).await?))
}

/// See how far the search for duplicates has got
#[utoipa::path(
    get, path = "/v1/dedup", tag = "duplicates", security(("token" = ["admin"])),
    responses((status = 200, description = "Where it stands.", body = Job)),
)]
pub async fn dedup_status(Extension(call): Admitted) -> Result<Json<Job>> {
    let NoParameters {} = call.form.parameters()?;
    job(&call).await
}

/// Stop this server's search for duplicates, and keep its progress
#[utoipa::path(
    delete, path = "/v1/dedup", tag = "duplicates", security(("token" = ["admin"])),
    responses((status = 202, description = "It stops within about a second.", body = Job)),
)]
pub async fn stop_dedup(Extension(call): Admitted) -> Result<(StatusCode, Json<Job>)> {
    let NoParameters {} = call.form.parameters()?;
    call.app.dedup.stop();
    Ok((StatusCode::ACCEPTED, job(&call).await?))
}

/// The pairs that are known.
#[derive(Serialize, ToSchema)]
pub struct Found {
    /// Whether every print has been searched for. Until then there may be more.
    complete: bool,
    /// The pairs, group by group, the best first.
    pairs: Vec<DuplicatePair>,
    /// The lowest score that is certain.
    certain_threshold: f32,
    /// The lowest score that is listed.
    review_threshold: f32,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Certainty {
    /// The chance that any false pair is marked as certain. The default is 0.001.
    fpir: Option<f64>,
}

/// List the duplicates that have been found
#[utoipa::path(
    get, path = "/v1/duplicates", tag = "duplicates", security(("token" = ["admin"])), params(Certainty),
    responses((status = 200, description = "The pairs that are still open.", body = Found)),
)]
pub async fn duplicates(Extension(call): Admitted) -> Result<Json<Found>> {
    let Certainty { fpir } = call.form.parameters()?;
    call.work(move |_, gallery| {
        let DedupProgress { done, total, options, .. } = gallery.dedup_progress()?;
        let options = DedupOptions { certain_fpir: fpir.unwrap_or(options.certain_fpir), ..options };
        let Duplicates { pairs, certain_threshold, review_threshold, .. } = gallery.duplicates(&options)?;
        Ok(Json(Found { complete: done == total, pairs, certain_threshold, review_threshold }))
    })
    .await
}

/// Remember that two subjects are different people
#[utoipa::path(
    post, path = "/v1/not-duplicate", tag = "duplicates", security(("token" = ["admin"])), params(TwoSubjects),
    responses((status = 204, description = "Done."), (status = 404, description = "One of them is not enrolled.")),
)]
pub async fn not_duplicate(Extension(call): Admitted) -> Result<StatusCode> {
    let TwoSubjects { subject, other } = call.form.parameters()?;
    call.change(&[&subject.clone(), &other.clone()], move |gallery| gallery.not_duplicate(&subject, &other, None))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

//! What all requests share, and the way that they take.

use std::sync::Arc;

use axum::{
    Router,
    http::StatusCode,
    middleware::{from_fn, from_fn_with_state},
    routing::get,
};
use ridgetree::Gallery;
use tokio::sync::Semaphore;

use crate::{
    Config,
    audit::AuditLog,
    body, browsers,
    committer::Committer,
    dedup_job::DedupJob,
    gate,
    lane::Lane,
    metrics::{self, Metrics},
    openapi::Api,
    page,
    problem::Problem,
    routes,
};

/// All the bodies in memory may be as large as this many of the largest.
const BODIES_IN_MEMORY: usize = 8;

/// With two for each core, one computes while the other waits for a disk or the network.
const WORKERS_A_THREAD: usize = 2;

pub struct App {
    pub gallery: Arc<Gallery>,
    pub config: Config,
    pub api: Api,
    pub audit: AuditLog,
    pub metrics: Metrics,
    /// A permit for each request that may be under way.
    pub queue: Arc<Semaphore>,
    /// A permit for each byte of their bodies.
    pub memory: Arc<Semaphore>,
    /// For reading prints and searching.
    pub work: Lane,
    /// For checking tokens, so that a refusal never waits behind searches.
    pub lookups: Lane,
    /// For removals and renames, which may wait minutes for another writer.
    pub changes: Lane,
    pub committer: Committer,
    pub dedup: DedupJob,
}

impl App {
    pub fn new(gallery: Arc<Gallery>, gallery_name: String, config: Config) -> Self {
        let lane = |width| Lane::new(width, config.limits.timeout);
        Self {
            api: Api::describe(routes::all().into_openapi()),
            audit: AuditLog::new(config.audit_log.clone(), gallery_name),
            metrics: Metrics::new(),
            queue: Arc::new(Semaphore::new(config.limits.queue.into())),
            memory: Arc::new(Semaphore::new(BODIES_IN_MEMORY.saturating_mul(config.limits.body_bytes()))),
            work: lane(WORKERS_A_THREAD * config.threads),
            lookups: lane(WORKERS_A_THREAD * config.threads),
            changes: lane(1),
            committer: Committer::new(gallery.clone()),
            dedup: DedupJob::new(gallery.clone(), config.threads),
            gallery,
            config,
        }
    }

    /// The last layer is the first that a request meets.
    pub fn router(self: &Arc<Self>) -> Router {
        let refuse = |status, code, detail: &'static str| async move || Problem::new(status, code, detail);
        let router = Router::from(routes::all())
            .route("/openapi.json", get(crate::openapi::document))
            .merge(page::routes())
            .fallback(refuse(StatusCode::NOT_FOUND, "no_route", "there is no such route: /openapi.json lists them"))
            .method_not_allowed_fallback(refuse(
                StatusCode::METHOD_NOT_ALLOWED,
                "no_route",
                "the route takes another method",
            ))
            .layer(from_fn_with_state(self.clone(), gate::guard))
            .layer(from_fn_with_state(self.clone(), browsers::refuse_other_sites))
            .layer(from_fn(body::linger))
            .layer(from_fn_with_state(self.clone(), metrics::record));
        browsers::with_headers(router).with_state(self.clone())
    }
}

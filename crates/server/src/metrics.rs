//! Counts and times for Prometheus. Their labels come from the server's own routes, never from a request's text.

use std::{sync::Arc, time::Instant};

use axum::{
    extract::{MatchedPath, Request, State},
    middleware::Next,
    response::Response,
};
use prometheus_client::{
    encoding::{EncodeLabelSet, text},
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Registry, Unit},
};

use crate::app::App;

pub const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub struct Metrics {
    registry: Registry,
    requests: Family<Answer, Counter>,
    times: Family<Action, Histogram, fn() -> Histogram>,
    queued: Gauge,
    pub connections: Gauge,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Action {
    action: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answer {
    action: String,
    status: u16,
}

impl Metrics {
    pub fn new() -> Self {
        // From half a millisecond to half a minute.
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.0005, 2.0, 17));
        let (requests, times) = (Family::default(), Family::new_with_constructor(histogram));
        let (queued, connections, mut registry) =
            (Gauge::default(), Gauge::default(), Registry::with_prefix("ridgetree"));
        registry.register("requests", "Requests that were answered", requests.clone());
        registry.register_with_unit(
            "request_duration",
            "The time of those that succeeded",
            Unit::Seconds,
            times.clone(),
        );
        registry.register("queued_requests", "Requests under way", queued.clone());
        registry.register("connections", "Open connections", connections.clone());
        Self { registry, requests, times, queued, connections }
    }

    pub fn encode(&self, queued: usize) -> Result<String, std::fmt::Error> {
        self.queued.set(queued as i64);
        let mut out = String::new();
        text::encode(&mut out, &self.registry).map(|()| out)
    }
}

pub async fn record(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>();
    let operation = route.and_then(|route| app.api.operation(request.method(), route.as_str()));
    let (action, start) = (operation.map_or("other", |operation| &operation.id).to_owned(), Instant::now());
    let response = next.run(request).await;
    if response.status().is_success() {
        app.metrics.times.get_or_create(&Action { action: action.clone() }).observe(start.elapsed().as_secs_f64());
    }
    app.metrics.requests.get_or_create(&Answer { action, status: response.status().as_u16() }).inc();
    response
}

//! The web page's files, as they are in `page/`.

use std::sync::Arc;

use axum::{Router, http::header, routing::get};

use crate::app::App;

const FILES: &[(&str, &str, &str)] = &[("/", "text/html; charset=utf-8", include_str!("../page/index.html"))];

pub fn routes() -> Router<Arc<App>> {
    FILES.iter().fold(Router::new(), |router, &(route, media_type, text)| {
        router.route(route, get(async move || ([(header::CONTENT_TYPE, media_type)], text)))
    })
}

//! The web page's files, as they are in `page/`.

use std::sync::Arc;

use axum::{Router, http::header, routing::get};

use crate::app::App;

/// A file's route, media type and content.
macro_rules! embedded {
    ($name:literal, $media_type:expr) => {
        (concat!("/", $name), $media_type, include_str!(concat!("../page/", $name)))
    };
}

const SCRIPT: &str = "text/javascript; charset=utf-8";

const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
    embedded!("icon.svg", "image/svg+xml"),
    embedded!("style.css", "text/css; charset=utf-8"),
    embedded!("api.js", SCRIPT),
    embedded!("dialog.js", SCRIPT),
    embedded!("dom.js", SCRIPT),
    embedded!("duplicates.js", SCRIPT),
    embedded!("enroll.js", SCRIPT),
    embedded!("identify.js", SCRIPT),
    embedded!("main.js", SCRIPT),
    embedded!("picker.js", SCRIPT),
    embedded!("subjects.js", SCRIPT),
];

pub fn routes() -> Router<Arc<App>> {
    FILES.iter().fold(Router::new(), |router, &(route, media_type, text)| {
        router.route(route, get(async move || ([(header::CONTENT_TYPE, media_type)], text)))
    })
}

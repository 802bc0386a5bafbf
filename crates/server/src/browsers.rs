//! What keeps another site's page from using the server, and this one's from loading anything foreign.
//!
//! A foreign page has no token, and no response lets it read anything across origins. These checks are a second wall.

use std::{net::IpAddr, sync::Arc};

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::Response,
};
use tower_http::set_header::SetResponseHeaderLayer;

use crate::{
    Transport,
    app::App,
    problem::{Problem, Result},
};

/// Trusted types make it an error for the page's own code to parse text as HTML.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_POLICY),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

pub fn with_headers(router: Router<Arc<App>>) -> Router<Arc<App>> {
    HEADERS.into_iter().fold(router, |router, (name, value)| {
        router.layer(SetResponseHeaderLayer::overriding(HeaderName::from_static(name), HeaderValue::from_static(value)))
    })
}

pub async fn refuse_other_sites(State(app): State<Arc<App>>, request: Request, next: Next) -> Result<Response> {
    let refusal = |detail| Err(Problem::new(StatusCode::FORBIDDEN, "other_site", detail));
    let host = text(request.headers(), header::HOST.as_str());
    // Another site can point its own name at this machine, unless a certificate shows that up.
    if matches!(app.config.transport, Transport::Loopback) && !host.is_none_or(needs_no_dns) {
        return refusal("the server answers to localhost and its address alone, unless it has TLS or --behind-proxy");
    }
    // Anyone may link to the page.
    if request.uri().path() != "/" && is_cross_origin(request.headers(), host) {
        return refusal("another site's page may not use this server");
    }
    Ok(next.run(request).await)
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn needs_no_dns(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host();
        name.eq_ignore_ascii_case("localhost") || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    })
}

/// The browser's own word comes first, since a proxy may have changed the host.
fn is_cross_origin(headers: &HeaderMap, host: Option<&str>) -> bool {
    match (text(headers, "sec-fetch-site"), text(headers, header::ORIGIN.as_str())) {
        (Some(site), _) => !["same-origin", "none"].contains(&site),
        (None, Some(origin)) => origin.split_once("://").is_none_or(|(_, authority)| Some(authority) != host),
        (None, None) => false,
    }
}

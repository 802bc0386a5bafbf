//! What every request under `/v1` goes through, whatever its route, with the cheapest refusals first.

use std::{
    net::IpAddr,
    sync::{Arc, Weak},
};

use axum::{
    body::Body,
    extract::{MatchedPath, Request, State},
    http::{HeaderMap, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use ridgetree::Token;

use crate::{
    app::App,
    audit::Entry,
    body,
    call::{Call, Caller},
    form::Form,
    openapi::Operation,
    problem::{Code, Problem, Result},
};

/// The address at the other end of a request's connection.
#[derive(Clone, Copy)]
pub struct Client(pub IpAddr);

pub async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> Result<Response> {
    if request.uri().path().split('/').nth(1) != Some("v1") {
        return Ok(next.run(request).await);
    }
    let place = app.queue.clone().try_acquire_owned().map_err(|_| Problem::busy("the queue is full"))?;
    let token = authenticate(&app, request.headers()).await?;
    let route = request.extensions().get::<MatchedPath>();
    let Some(operation) = route.and_then(|route| app.api.operation(request.method(), route.as_str())).cloned() else {
        return Ok(next.run(request).await);
    };
    let Client(client) = *request.extensions().get().ok_or_else(|| Problem::internal("a request has no client"))?;
    let entry =
        Entry { token: token.name.clone(), client, action: operation.id.clone(), subjects: Vec::new(), outcome: None };

    // This future is dropped if the client hangs up. The task goes on, so that what was done is still audited.
    let waiting = Arc::new(());
    let (caller, still_waiting) = (Arc::new(Caller::new(token, entry)), Arc::downgrade(&waiting));
    let task = tokio::spawn(async move {
        let response = admit(&app, &caller, &operation, still_waiting, request, next).await.into_response();
        let mut entry = caller.entry();
        entry.outcome = response.extensions().get().map(|&Code(code)| code).or(entry.outcome);
        // An answer that cannot be audited is not given.
        app.audit.write(&entry, response.status().as_u16())?;
        drop(place);
        Ok(response)
    });
    task.await.map_err(Problem::internal)?
}

async fn authenticate(app: &App, headers: &HeaderMap) -> Result<Token> {
    let refusal = |detail| Problem::new(StatusCode::UNAUTHORIZED, "token", detail);
    let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let Some((_, secret)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
        return Err(refusal("send a token in the header `Authorization: Bearer TOKEN`"));
    };
    let (gallery, secret) = (app.gallery.clone(), secret.trim().to_owned());
    let token = app.lookups.run(move || Ok(gallery.authenticate(&secret)?)).await?;
    token.ok_or_else(|| refusal("the token is unknown or was revoked"))
}

async fn admit(
    app: &Arc<App>,
    caller: &Arc<Caller>,
    operation: &Operation,
    still_waiting: Weak<()>,
    request: Request,
    next: Next,
) -> Result<Response> {
    if !operation.scopes.iter().any(|&scope| caller.token.allows(scope)) {
        let scopes: Vec<_> = operation.scopes.iter().map(|scope| scope.name()).collect();
        return Err(Problem::forbidden(format_args!("this needs a token with the scope {}", scopes.join(" or "))));
    }
    let (mut head, body) = request.into_parts();
    let (bytes, _memory) = body::receive(body, &app.config.limits, &app.memory).await?;
    let form = Form::parse(&head, bytes).await?;
    if form.has_files() && !operation.takes_files {
        return Err(Problem::invalid("this route takes no body: give its parameters in the query string"));
    }
    head.extensions.insert(Arc::new(Call { app: app.clone(), caller: caller.clone(), form, still_waiting }));
    Ok(next.run(Request::from_parts(head, Body::empty())).await)
}

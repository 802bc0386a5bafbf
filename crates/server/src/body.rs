//! Requests' bodies, within the limits of size, time and memory.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::Request,
    http::{StatusCode, header},
    middleware::Next,
    response::Response,
};
use http_body_util::BodyExt;
use hyper::body::{Frame, SizeHint};
use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, Semaphore},
    time,
};

use crate::{
    Limits,
    problem::{Problem, Result},
};

/// How long the rest of a refused body is thrown away before the connection is closed.
const LINGER: Duration = Duration::from_secs(2);

/// The bytes, and the memory that was set aside for them.
pub async fn receive(
    mut body: Body,
    limits: &Limits,
    memory: &Arc<Semaphore>,
) -> Result<(Bytes, OwnedSemaphorePermit)> {
    let within_limit = |length: u64| {
        let refusal = || format!("the body is over the limit of {} MiB", limits.body_mib);
        let fits = length <= limits.body_bytes() as u64;
        fits.then_some(()).ok_or_else(|| Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", refusal()))
    };
    let reserve = |length: usize| {
        let permit = memory.clone().try_acquire_many_owned(length as u32);
        permit.map_err(|_| Problem::busy("too many large uploads are under way"))
    };
    within_limit(body.size_hint().lower())?;
    let (mut bytes, mut reserved) = (Vec::new(), reserve(0)?);
    let read = async {
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|cause| Problem::invalid(format_args!("the body was cut short: {cause}")))?;
            let data = frame.into_data().unwrap_or_default();
            within_limit((bytes.len() + data.len()) as u64)?;
            reserved.merge(reserve(data.len())?);
            bytes.extend_from_slice(&data);
        }
        Ok::<_, Problem>(())
    };
    let late = |_| Problem::too_slow(format_args!("the body did not arrive within {:?}", limits.timeout));
    time::timeout(limits.timeout, read).await.map_err(late)??;
    Ok((bytes.into(), reserved))
}

/// Many clients read no answer until they have sent everything, and a connection that closes on unread bytes is reset.
/// So what is left of a refused request's body is read and thrown away, for a moment.
pub async fn linger(request: Request, next: Next) -> Response {
    let waits_for_leave = request.headers().contains_key(header::EXPECT);
    next.run(request.map(|body| Body::new(Lingering { body, is_coming: !waits_for_leave }))).await
}

struct Lingering {
    body: Body,
    is_coming: bool,
}

impl HttpBody for Lingering {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<std::result::Result<Frame<Bytes>, axum::Error>>> {
        let polled = Pin::new(&mut self.body).poll_frame(context);
        self.is_coming = !matches!(polled, Poll::Ready(None | Some(Err(_))));
        polled
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        if self.is_coming
            && !self.body.is_end_stream()
            && let Ok(runtime) = Handle::try_current()
        {
            let mut body = std::mem::take(&mut self.body);
            runtime.spawn(async move {
                time::timeout(LINGER, async { while let Some(Ok(_)) = body.frame().await {} }).await
            });
        }
    }
}

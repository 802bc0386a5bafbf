//! Gets one answer from each shard, though replicas fail.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use async_nats::{Client, StatusCode, connection::State};
use bytes::Bytes;
use futures_util::{StreamExt, future::try_join_all};
use ridgetree::{Error, Result, shards::Messenger};
use ridgetree_store::Shard;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::{
    link::Link,
    protocol::{PULSE, Response, any_replica, every_replica},
};

/// After this long without a sign of work, all of a shard's replicas are asked, and again as often.
const SILENCE: Duration = PULSE.saturating_mul(3);

/// A shard that gives no sign of work for this long has failed.
const PATIENCE: Duration = Duration::from_secs(5);

/// The same where NATS says that nobody listens. It is enough for searchers to follow a front to another server.
const PATIENCE_WITH_NOBODY: Duration = Duration::from_millis(500);

/// A replica that has been at work for this long may be stuck, or far behind, so the others are asked too.
const SLOW: Duration = Duration::from_secs(5);

/// Longer than an exhaustive search of a large shard.
const LONGEST: Duration = Duration::from_secs(1800);

/// Once a replica was silent, the searches of this long go to all its shard's replicas at once, and wait for none.
const WARINESS: Duration = Duration::from_secs(3);

pub struct Asker {
    link: Link,
    /// When a replica of each shard was last silent.
    silences: Mutex<BTreeMap<Shard, Instant>>,
}

impl Messenger for Asker {
    fn ask(&self, channel: &str, count: u16, request: &[u8]) -> Result<Vec<Vec<u8>>> {
        let (client, request) = (self.link.client()?, Bytes::copy_from_slice(request));
        if request.len() > client.max_payload() {
            return Err(too_large("the query", client, "search for fewer prints at once"));
        }
        self.link.runtime().block_on(async {
            // What is sent while the connection is down would pile up, and arrive when nobody waits for it.
            let connected = async {
                while client.connection_state() != State::Connected {
                    sleep(PULSE / 10).await;
                }
            };
            timeout(PATIENCE, connected).await.map_err(|_| nats_lost())?;
            try_join_all(Shard::all(count).map(|shard| self.ask_shard(client, channel, shard, &request))).await
        })
    }
}

impl Asker {
    pub fn new() -> Result<Self> {
        Ok(Self { link: Link::new()?, silences: Mutex::default() })
    }

    async fn ask_shard(&self, client: &Client, channel: &str, shard: Shard, request: &Bytes) -> Result<Vec<u8>> {
        let inbox = client.new_inbox();
        let mut responses = promptly(client.subscribe(inbox.clone())).await?;
        let send = |to_all| {
            let subject = if to_all { every_replica(channel, shard) } else { any_replica(channel, shard) };
            promptly(client.publish_with_reply(subject, inbox.clone(), request.clone()))
        };
        let mut asked_all = self.silences().get(&shard).is_some_and(|silence| silence.elapsed() < WARINESS);
        send(asked_all).await?;

        let (began, mut cause) = (Instant::now(), "no searcher answers".to_owned());
        let (mut last_sign, mut next_call, mut patience) = (began, began + SILENCE, PATIENCE);
        while last_sign.elapsed() < patience && began.elapsed() < LONGEST {
            let Ok(message) = timeout_at(next_call, responses.next()).await else {
                if !asked_all {
                    self.silences().insert(shard, Instant::now());
                }
                (asked_all, next_call) = (true, Instant::now() + SILENCE);
                if client.connection_state() == State::Connected {
                    send(true).await?;
                }
                continue;
            };
            let message = message.ok_or_else(nats_lost)?;
            if message.status == Some(StatusCode::NO_RESPONDERS) {
                (cause, patience) = ("no searcher of this version is ready".into(), PATIENCE_WITH_NOBODY);
                continue;
            }
            patience = PATIENCE;
            match Response::decode(&message.payload) {
                Response::Answer(answer) => return Ok(answer),
                Response::TooLarge => return Err(too_large("a shard's answer", client, "ask for fewer candidates")),
                Response::Refusal(refusal) => cause = refusal,
                Response::Working => {
                    (last_sign, next_call) = (Instant::now(), Instant::now() + SILENCE);
                    if began.elapsed() < SLOW {
                        continue;
                    }
                }
            }
            if !std::mem::replace(&mut asked_all, true) {
                send(true).await?;
            }
        }
        let is_connected = client.connection_state() == State::Connected;
        Err(if is_connected { Error::Unavailable(format!("shard {shard}: {cause}")) } else { nats_lost() })
    }

    fn silences(&self) -> MutexGuard<'_, BTreeMap<Shard, Instant>> {
        self.silences.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The client's calls wait for room in its queue, which fills while the server takes nothing.
pub async fn promptly<T, E>(call: impl Future<Output = Result<T, E>>) -> Result<T> {
    timeout(PATIENCE, call).await.ok().and_then(Result::ok).ok_or_else(nats_lost)
}

fn nats_lost() -> Error {
    Error::Unavailable("the connection to NATS is lost".into())
}

fn too_large(what: &str, client: &Client, advice: &str) -> Error {
    let limit = client.max_payload();
    Error::Parameter(format!("{what} is over NATS's limit of {limit} bytes: {advice}, or raise its max_payload"))
}

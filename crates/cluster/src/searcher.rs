//! Keeps a replica of one shard, and answers the searches of it.

use std::{
    collections::BTreeSet,
    convert::Infallible,
    path::Path,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use async_nats::{Client, Message, Subject, connection::State};
use futures_util::{StreamExt, stream};
use rayon::{ThreadPool, ThreadPoolBuilder};
use ridgetree::{Error, ErrorKind, Result, shards::Replica};
use ridgetree_store::Shard;
use tokio::{sync::oneshot, time::timeout};

use crate::{
    Presence,
    link::Link,
    location::{require_gallery, server_address, store_at},
    protocol::{self, PULSE, QUEUE_GROUP, Response},
};

/// How often the store is asked for changes, beside whenever a search needs one.
const POLL_TIME: Duration = Duration::from_millis(500);

/// How often a long load tells how far it is.
const PROGRESS_TIME: Duration = Duration::from_secs(10);

/// Past so many requests for each thread it refuses, and the front tries the other replicas.
const QUEUE_A_THREAD: usize = 64;

/// Answers the searches of one shard of the gallery at a `postgres://` URL, on so many threads, keeping the shard in
/// `folder`. It outlasts the servers' faults and rebuilds what is damaged, and says so to `tell`. It ends only with an
/// error that waiting would not mend.
pub fn run_searcher(
    location: &Path,
    shard: Shard,
    folder: &Path,
    threads: usize,
    tell: impl Fn(&str),
) -> Result<Infallible> {
    let address = server_address(location)?;
    let (store, link, mut log) = (store_at(&address)?, Link::new()?, Log { tell, last: String::new() });
    link.require_server().map_err(|cause| Error::Parameter(cause.into()))?;
    // A search that panics is refused, as its channel closes.
    let workers = ThreadPoolBuilder::new().num_threads(threads).panic_handler(drop).build();
    let workers = Arc::new(workers.map_err(|cause| Error::Parameter(cause.to_string()))?);
    loop {
        // It never makes the gallery, which would put an empty one in the way of one that is being restored.
        let open = || require_gallery(&store, &address).and_then(|()| Replica::open(store.clone(), shard, folder));
        let replica = log.persist(open)?;
        let client = log.persist(|| link.client())?.clone();
        let (ready, under_way) = (AtomicBool::new(false), Mutex::default());
        let mut searcher = Arc::new(Searcher { replica, shard, client, workers: workers.clone(), ready, under_way });
        searcher.serve(&link, &mut log)?;

        log.say("its copy is damaged, or the store was restored: loading the shard again".into());
        let idle = loop {
            match Arc::try_unwrap(searcher) {
                Ok(idle) => break idle,
                Err(busy) => searcher = busy,
            }
            thread::sleep(PULSE);
        };
        idle.replica.discard()?;
    }
}

/// Says each thing once, for as long as it lasts.
struct Log<F> {
    tell: F,
    last: String,
}

impl<F: Fn(&str)> Log<F> {
    fn say(&mut self, message: String) {
        if message != self.last {
            (self.tell)(&message);
            self.last = message;
        }
    }

    fn persist<T>(&mut self, attempt: impl Fn() -> Result<T>) -> Result<T> {
        loop {
            match attempt() {
                Err(error) if error.kind() == ErrorKind::Unavailable || matches!(error, Error::NoGallery(_)) => {
                    self.waiting(&error)
                }
                done => return done,
            }
            thread::sleep(POLL_TIME);
        }
    }

    fn waiting(&mut self, error: &Error) {
        let cause = if let Error::Unavailable(cause) = error { cause.clone() } else { error.to_string() };
        self.say(format!("waiting: {cause}"));
    }
}

struct Searcher {
    replica: Replica,
    shard: Shard,
    client: Client,
    workers: Arc<ThreadPool>,
    ready: AtomicBool,
    /// The inboxes of the requests that it has taken. A front that asks again uses the same one.
    under_way: Mutex<BTreeSet<Subject>>,
}

impl Searcher {
    /// Returns when the replica is spoiled.
    fn serve(self: &Arc<Self>, link: &Link, log: &mut Log<impl Fn(&str)>) -> Result<()> {
        let mut tasks = vec![link.runtime().spawn(self.clone().answer_roll())];
        while !self.replica.is_spoiled() {
            let mut told = Instant::now();
            let kept = self.replica.keep_up(|done, total| {
                if told.elapsed() > PROGRESS_TIME && done < total {
                    log.say(format!("has {done} of {total} changes"));
                    told = Instant::now();
                }
            });
            match kept {
                Ok(()) => {
                    if !self.ready.swap(true, Ordering::Relaxed) {
                        tasks.push(link.runtime().spawn(self.clone().take_requests()));
                    }
                    log.say(match self.client.connection_state() {
                        State::Connected => format!("shard {} is up to date", self.shard),
                        _ => "waiting: the connection to NATS is lost".into(),
                    });
                }
                Err(_) if self.replica.is_spoiled() => break,
                Err(error) if error.kind() == ErrorKind::Unavailable => log.waiting(&error),
                Err(error) => return Err(error),
            }
            if tasks.iter().any(|task| task.is_finished()) {
                return Err(Error::Unavailable("NATS has ended its subscriptions".into()));
            }
            thread::sleep(POLL_TIME);
        }
        tasks.iter().for_each(|task| task.abort());
        Ok(())
    }

    async fn answer_roll(self: Arc<Self>) -> Option<()> {
        let mut calls = self.client.subscribe(protocol::roll(self.replica.channel())).await.ok()?;
        loop {
            let Some(inbox) = calls.next().await?.reply else { continue };
            let ((last_change, prints), ready) = (self.replica.standing(), self.ready.load(Ordering::Relaxed));
            let presence =
                Presence { shards: self.shard.count(), shard: self.shard.number(), ready, last_change, prints };
            let _ = self.client.publish(inbox, serde_json::to_vec(&presence).ok()?.into()).await;
        }
    }

    async fn take_requests(self: Arc<Self>) -> Option<()> {
        let (channel, client) = (self.replica.channel(), &self.client);
        let any = client.queue_subscribe(protocol::any_replica(channel, self.shard), QUEUE_GROUP.into()).await.ok()?;
        let mut requests =
            stream::select(any, client.subscribe(protocol::every_replica(channel, self.shard)).await.ok()?);
        loop {
            let Message { reply: Some(inbox), payload, .. } = requests.next().await? else { continue };
            let (is_known, count) = {
                let under_way = self.under_way();
                (under_way.contains(&inbox), under_way.len())
            };
            if is_known {
                continue;
            } else if count >= QUEUE_A_THREAD * self.workers.current_num_threads() {
                self.respond(&inbox, Response::Refusal("its searchers are too busy".into())).await;
            } else {
                self.under_way().insert(inbox.clone());
                tokio::spawn(self.clone().work_on(inbox, payload));
            }
        }
    }

    async fn work_on(self: Arc<Self>, inbox: Subject, request: bytes::Bytes) {
        let ((sender, mut answered), searcher) = (oneshot::channel(), self.clone());
        self.workers.spawn_fifo(move || drop(sender.send(searcher.replica.answer(&request))));
        let response = loop {
            match timeout(PULSE, &mut answered).await {
                Err(_) => self.respond(&inbox, Response::Working).await,
                Ok(Ok(Ok(answer))) if answer.len() >= self.client.max_payload() => break Response::TooLarge,
                Ok(Ok(Ok(answer))) => break Response::Answer(answer),
                Ok(Ok(Err(Error::Unavailable(cause)))) => break Response::Refusal(cause),
                Ok(Ok(Err(error))) => break Response::Refusal(error.to_string()),
                Ok(Err(_)) => break Response::Refusal("its searcher failed".into()),
            }
        };
        self.under_way().remove(&inbox);
        self.respond(&inbox, response).await;
    }

    /// A response that is lost is asked for again.
    async fn respond(&self, inbox: &Subject, response: Response) {
        let _ = self.client.publish(inbox.clone(), response.encode()).await;
    }

    fn under_way(&self) -> MutexGuard<'_, BTreeSet<Subject>> {
        self.under_way.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

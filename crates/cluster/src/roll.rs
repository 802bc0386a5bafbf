//! Which searchers there are.

use std::{path::Path, time::Duration};

use futures_util::StreamExt;
use ridgetree::{Result, shards};
use ridgetree_store::Store;
use serde::{Deserialize, Serialize};

use crate::{
    asking::promptly,
    link::Link,
    location::{require_gallery, server_address, store_at},
    protocol,
};

/// Nobody knows how many will reply, so replies are gathered for this long.
const LISTENING: Duration = Duration::from_millis(500);

/// A gallery's shards and searchers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Roll {
    /// The number of shards that searches use, if there are any.
    pub shards: Option<u16>,
    /// The number of the store's latest change.
    pub last_change: u64,
    /// The searchers that replied, for whatever number of shards, in order.
    pub searchers: Vec<Presence>,
}

/// What a searcher says of itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Presence {
    /// The number of shards that it is for.
    pub shards: u16,
    /// Its shard's number.
    pub shard: u16,
    /// Whether it has loaded its shard, and takes searches.
    pub ready: bool,
    /// It has every change up to this one.
    pub last_change: u64,
    /// How many prints it holds.
    pub prints: u64,
}

/// Asks the searchers of the gallery at a `postgres://` URL how they stand.
pub fn call_roll(location: impl AsRef<Path>) -> Result<Roll> {
    let address = server_address(location.as_ref())?;
    let (store, link) = (store_at(&address)?, Link::new()?);
    require_gallery(&store, &address)?;
    let snapshot = store.read()?;
    let (channel, shards) = (shards::channel(&*snapshot)?, shards::count(&*snapshot)?);
    let mut roll = Roll { shards, last_change: snapshot.state().last_change, searchers: Vec::new() };
    drop(snapshot);
    if shards.is_none() && link.require_server().is_err() {
        return Ok(roll);
    }
    let client = link.client()?;
    link.runtime().block_on(async {
        let inbox = client.new_inbox();
        let replies = promptly(client.subscribe(inbox.clone())).await?;
        promptly(client.publish_with_reply(protocol::roll(&channel), inbox, bytes::Bytes::new())).await?;
        let replies: Vec<_> = replies.take_until(tokio::time::sleep(LISTENING)).collect().await;
        roll.searchers
            .extend(replies.iter().filter_map(|reply| serde_json::from_slice::<Presence>(&reply.payload).ok()));
        roll.searchers.sort();
        Ok(roll)
    })
}

//! The subjects and messages on NATS.
//!
//! Core NATS delivers a message at most once, and a queue group goes on picking a member that is paused or cut off. So
//! a searcher that takes a while says that it is at work, and a front that hears nothing asks all the replicas.

use std::time::Duration;

use bytes::Bytes;
use ridgetree_store::Shard;

pub const QUEUE_GROUP: &str = "searchers";

/// How often a searcher says that it is at work on a request.
pub const PULSE: Duration = Duration::from_millis(100);

/// The subject on which one of a shard's replicas gets each request.
pub fn any_replica(channel: &str, shard: Shard) -> String {
    format!("ridgetree.{channel}.{}.{}.any", shard.count(), shard.number())
}

/// The subject on which they all get it.
pub fn every_replica(channel: &str, shard: Shard) -> String {
    format!("ridgetree.{channel}.{}.{}.all", shard.count(), shard.number())
}

/// The subject on which every searcher of a gallery says how it stands.
pub fn roll(channel: &str) -> String {
    format!("ridgetree.{channel}.roll")
}

/// What a searcher sends to a request's inbox: a letter, and then any content.
#[derive(Debug, PartialEq)]
pub enum Response {
    Working,
    Answer(Vec<u8>),
    /// Another replica may answer, or this one later.
    Refusal(String),
    /// The answer is over the server's limit.
    TooLarge,
}

impl Response {
    pub fn encode(&self) -> Bytes {
        let (letter, content) = match self {
            Self::Working => (b"W", &[][..]),
            Self::Answer(answer) => (b"A", &answer[..]),
            Self::Refusal(cause) => (b"R", cause.as_bytes()),
            Self::TooLarge => (b"L", &[][..]),
        };
        [letter, content].concat().into()
    }

    pub fn decode(bytes: &[u8]) -> Self {
        match bytes {
            b"W" => Self::Working,
            [b'A', answer @ ..] => Self::Answer(answer.to_vec()),
            [b'R', cause @ ..] => Self::Refusal(String::from_utf8_lossy(cause).into_owned()),
            b"L" => Self::TooLarge,
            _ => Self::Refusal("its reply is malformed".into()),
        }
    }
}

//! Requests and replies, as JSON. Neither holds a name.

use base64::prelude::{BASE64_STANDARD, Engine};
use ridgetree_store::State;
use ridgetree_template::{Finger, Template};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Error, Print, Result, history::Commit, searchable::Likeness};

/// Raise it when a message changes its meaning. Fronts and replicas of different versions never hear each other.
pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub channel: String,
    pub shards: u16,
    /// The whole gallery as the front saw it. A replica answers only once it has every change of it.
    #[serde(with = "Whole")]
    pub whole: State,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "State")]
struct Whole {
    last_change: u64,
    subjects: u64,
    prints: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Only to catch up.
    Nothing,
    /// To find the best subjects.
    Rank { probes: Vec<Probe>, top: usize, fpir: f64, effort: f32, exhaustive: bool },
    /// To find the prints that are like one.
    Prints { probe: Probe, likeness: Likeness },
}

#[derive(Serialize, Deserialize)]
pub struct Probe {
    finger: u8,
    template: String,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub channel: String,
    /// The shard's number, and their count.
    pub shard: [u16; 2],
    pub position: Position,
    /// Subjects' or prints' ids, with their scores.
    pub found: Vec<(u64, f32)>,
}

/// How far a replica has got.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// It has every change up to this one.
    pub through: u64,
    /// It may have some of those up to this one, since it copies a subject as they are when it looks.
    pub seen: Commit,
    /// How many prints it holds.
    pub prints: u64,
}

/// What the matcher and the default index read of a template. Keypoints would make it thirty times as large.
pub fn bare(template: &Template) -> Template {
    Template::new(template.size(), template.extractor(), template.minutiae().to_vec(), template.ridges().cloned())
}

impl Probe {
    pub fn new(print: &Print) -> Self {
        Self { finger: print.finger.code(), template: BASE64_STANDARD.encode(bare(&print.template).to_bytes()) }
    }

    pub fn print(&self) -> Result<Print> {
        let template = BASE64_STANDARD.decode(&self.template).ok().and_then(|bytes| Template::from_bytes(&bytes).ok());
        let (template, finger) = template.zip(Finger::from_code(self.finger)).ok_or_else(malformed)?;
        Ok(Print::from_template(template)?.with_finger(finger))
    }
}

pub fn encode(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("it holds only text and numbers")
}

/// The parser's own message could quote a template.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|_| malformed())
}

fn malformed() -> Error {
    Error::Unavailable("a message between the front and a searcher is malformed".into())
}

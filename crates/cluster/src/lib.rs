//! A gallery on many machines: PostgreSQL holds it, searchers each index a shard, and NATS carries the searches.
//!
//! [`open`] gives an ordinary [`Gallery`](ridgetree::Gallery) for a folder or a `postgres://` URL. Whether its searches
//! are scattered is for the store to say, so all its users change over together. [`run_searcher`] is the other side.
//!
//! What is asked and how it is decided lies in [`ridgetree::shards`]. This crate only connects and carries:
//!
//! - `location`: from a folder or URL to a gallery.
//! - `environment`: credentials and certificates.
//! - `link`: the connection to NATS.
//! - `protocol`: its subjects and messages.
//! - `asking`: gets one answer from each shard, though replicas fail.
//! - `searcher`: gives them.
//! - `roll`: which searchers there are.
//!
//! Every call blocks, and must not be made from an asynchronous task.

mod asking;
mod environment;
mod link;
mod location;
mod protocol;
mod roll;
mod searcher;

pub use location::{is_url, open, open_or_create, refuse_password};
pub use ridgetree_store::Shard;
pub use roll::{Presence, Roll, call_roll};
pub use searcher::run_searcher;

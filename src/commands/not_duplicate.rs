use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::{console::Console, status::Status};

/// Remember that two subjects are different people, so that `dedup` no longer lists them
#[derive(clap::Args)]
pub struct NotDuplicate {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// One subject
    subject: String,

    /// The other
    other: String,

    /// The gallery of the other, as in `dedup --against`
    #[arg(long, value_name = "GALLERY")]
    against: Option<PathBuf>,
}

impl NotDuplicate {
    pub fn run(self, console: Console) -> Result<Status> {
        let Self { gallery, subject, other, against } = self;
        let against = against.map(ridgetree_cluster::open).transpose()?;
        ridgetree_cluster::open(gallery)?.not_duplicate(&subject, &other, against.as_ref())?;
        console.done(
            json!({"outcome": "not_duplicate", "subject": subject, "other": other}),
            format_args!("{subject} and {other} will not be listed again"),
        )
    }
}

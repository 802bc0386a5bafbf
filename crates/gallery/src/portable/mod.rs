//! A whole gallery as lines of JSON, laid out in `docs/export.md`.

mod archive;
mod export;
mod import;

use std::collections::BTreeMap;

pub use archive::Archive;
pub use import::ImportOptions;
use serde::{Deserialize, Serialize};

use crate::{images::KEEP_IMAGES_SETTING, indexes::SETTING_PREFIX};

const VERSION: u32 = 1;

/// What an export or an import moved.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Transferred {
    /// How many prints the file holds.
    pub prints: u64,
    /// How many of them the importing gallery had already.
    pub already_enrolled: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    RidgetreeExport {
        version: u32,
        #[serde(default)]
        settings: BTreeMap<String, String>,
    },
    /// Bytes are in Base64.
    Print {
        subject: String,
        #[serde(default)]
        finger: u8,
        enrolled_at: Option<u64>,
        source: Option<String>,
        template: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        image: Option<String>,
    },
    /// In decimal text, since many readers of JSON round numbers of 63 bits.
    NotDuplicate {
        keys: [String; 2],
    },
    End {
        prints: u64,
        blake3: Option<String>,
    },
}

/// Whether a setting is the user's choice, and not a note of how far some work has got.
fn travels(key: &str) -> bool {
    key == KEEP_IMAGES_SETTING || key.starts_with(SETTING_PREFIX)
}

//! A copy of a gallery, open in this process and served by another, with prints to search for.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result};
use rayon::prelude::*;
use ridgetree::{Gallery, Print, ReadOptions, SearchOptions, TokenScope};
use ridgetree_formats::encode_png;
use ridgetree_synth::SyntheticFinger;
use serde_json::Value;
use tempfile::TempDir;
use ureq::Agent;

/// Seeds that a gallery is unlikely to have been made from.
const PROBE_SEED: u64 = 900_001;
pub const NEWCOMER_SEED: u64 = 900_002;

/// Every other one is enrolled.
const PROBE_FINGERS: u64 = 48;

pub struct Rig {
    pub gallery: Gallery,
    pub templates: Vec<Vec<u8>>,
    pub images: Vec<Vec<u8>>,
    server: Child,
    url: String,
    authorization: String,
    _folder: TempDir,
}

impl Rig {
    pub fn new(original: &Path) -> Result<Self> {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let path = folder.path().join("gallery");
        copy(original, &path)?;
        let gallery = Gallery::open(&path)?;
        let draw = |number| {
            let finger = SyntheticFinger::new(PROBE_SEED, number);
            if number % 2 == 0 {
                let _ = gallery.enroll(&format!("probe {number}"), &Print::from_image(&finger.image(0))?)?;
            }
            let image = finger.image(1);
            let png = encode_png(image.pixels(), [image.width(), image.height()], image.dpi())?;
            Ok((ridgetree::extract(&image)?.to_bytes(), png))
        };
        let (templates, images) = (0..PROBE_FINGERS).into_par_iter().map(draw).collect::<Result<_>>()?;
        let secret = gallery.create_token("benchmark", &[TokenScope::Search, TokenScope::Enroll])?;

        let mut command = Command::new(env!("CARGO_BIN_EXE_ridgetree"));
        command.args(["serve", "gallery", "--listen=127.0.0.1:0", "--audit-log=audit.jsonl", "--json"]);
        let mut server = command.current_dir(&folder).stdout(Stdio::piped()).spawn()?;
        let line = server.stdout.take().and_then(|out| BufReader::new(out).lines().next());
        let started: Value = serde_json::from_str(&line.context("the server did not start")??)?;
        let (url, authorization) =
            (started["url"].as_str().unwrap_or_default().into(), format!("Bearer {}", secret.reveal()));
        println!("{} prints", gallery.info()?.prints);
        Ok(Self { gallery, templates, images, server, url, authorization, _folder: folder })
    }

    /// A client that keeps its one connection open.
    pub fn client() -> Agent {
        let config = Agent::config_builder().http_status_as_error(false).proxy(None);
        config.input_buffer_size(16 << 10).output_buffer_size(64 << 10).build().new_agent()
    }

    /// The status and the body.
    pub fn post(&self, client: &Agent, target: &str, body: &[u8]) -> Result<(u16, Value)> {
        let request = client.post(format!("{}/v1/{target}", self.url)).header("authorization", &self.authorization);
        let mut response = request.send(body)?;
        Ok((response.status().as_u16(), serde_json::from_slice(&response.body_mut().read_to_vec()?)?))
    }

    pub fn read(bytes: &[u8]) -> Result<Vec<Print>> {
        let decoded = ridgetree::Extractor::default().decode(bytes, &ReadOptions::default())?;
        Ok(decoded.prints.into_iter().map(|(print, _)| print).collect())
    }

    /// The same search through the library.
    pub fn identify(&self, bytes: &[u8]) -> Result<Option<String>> {
        Ok(self.gallery.identify(&Self::read(bytes)?, &SearchOptions::default())?.subject)
    }

    /// Without the gallery's mapped files, which are the system's to drop.
    pub fn server_megabytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.id()))?;
        let kibibytes = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB"));
        Ok(kibibytes.context("the server has ended")?.trim().parse::<f64>()? * 1024e-6)
    }

    pub fn kill_server(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.kill_server();
    }
}

/// Synced, so that the copy's writes are not what the first commits wait for.
fn copy(from: &Path, to: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry?;
        let path = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir(path)?;
        } else {
            fs::copy(entry.path(), &path)?;
            File::open(path)?.sync_all()?;
        }
    }
    Ok(())
}

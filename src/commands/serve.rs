use std::{
    io::{self, IsTerminal, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use ridgetree::{Gallery, Secret};
use ridgetree_server::{Config, Limits, Server, Transport};
use serde_json::json;

use crate::{
    console::{Console, counted, note, print_json, print_text},
    status::Status,
    table::printable,
    values::parse_address,
};

/// Serve a gallery over HTTP, with a web page
///
/// Every request needs a token. The first start makes one, and `ridgetree token` makes and revokes others.
#[derive(clap::Args)]
pub struct Serve {
    /// The gallery's folder or postgres:// URL, which is made if it is new
    gallery: PathBuf,

    /// The address and port; any but a loopback address needs TLS or --behind-proxy
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080", value_parser = parse_address)]
    listen: SocketAddr,

    /// Speak TLS, with the certificate chain in this PEM file
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The certificate's private key, in a PEM file
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// State that a proxy provides TLS, and that nothing else can reach the address
    #[arg(long, conflicts_with = "tls_cert")]
    behind_proxy: bool,

    /// Where to record which token did what to which subject [default: ridgetree/audit.jsonl in your state folder]
    #[arg(long, value_name = "FILE")]
    audit_log: Option<PathBuf>,

    /// The largest request, in MiB
    #[arg(long, value_name = "MIB", default_value_t = Limits::default().body_mib)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=256))]
    max_body: u16,

    /// The time for a request to arrive, for its wait in the queue, and for a connection to stay idle
    #[arg(long, value_name = "SECONDS", default_value_t = Limits::default().timeout.as_secs())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,

    /// How many requests may be under way at once
    #[arg(long, value_name = "N", default_value_t = Limits::default().queue)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    queue: u16,
}

impl Serve {
    pub fn run(self, console: Console) -> Result<Status> {
        let transport = match self.tls_cert.zip(self.tls_key) {
            Some((certificate, key)) => Transport::Tls { certificate, key },
            None if self.behind_proxy => Transport::Proxy,
            None => Transport::Loopback,
        };
        let audit_log = self.audit_log.map_or_else(|| state_folder().map(|folder| folder.join("audit.jsonl")), Ok)?;
        let server = Server::bind(Config {
            listen: self.listen,
            transport,
            audit_log: audit_log.clone(),
            threads: console.threads(),
            limits: Limits { body_mib: self.max_body, timeout: Duration::from_secs(self.timeout), queue: self.queue },
            samples: Vec::new(),
        })?;
        let gallery = Arc::new(ridgetree_cluster::open_or_create(&self.gallery)?);
        let name = if ridgetree_cluster::is_url(&self.gallery) { &self.gallery } else { gallery.path() };
        let name = name.display().to_string();
        let first = gallery.create_first_token().context("the gallery has no token, and none can be made")?;
        let url = server.url();
        if console.json {
            print_json(&[json!({"url": url, "token": first.as_ref().map(Secret::reveal)})])?;
        } else {
            let subjects = counted(gallery.page(0, 0)?.total, "subject");
            let log = audit_log.display().to_string();
            print_text(&format!("Serving {subjects} at {url}\nThe audit log is {}\n", printable(&log)))?;
            first.map(|secret| introduce(&secret, &url, &audit_log)).transpose()?;
        }
        if gallery.tokens()?.iter().all(|token| token.revoked_at.is_some()) {
            note("every token is revoked: `ridgetree token create` makes another");
        }
        server.run(&gallery, name);
        Ok(Status::Success)
    }
}

/// Outside the gallery, which may be read-only or no folder, and which promises to forget a removed subject's name.
fn state_folder() -> Result<PathBuf> {
    let folder =
        dirs::state_dir().or_else(dirs::data_local_dir).context("there is no home folder: give --audit-log")?;
    Ok(folder.join("ridgetree"))
}

/// Output that is not a terminal is usually kept as a log, so there the token goes to a private file instead.
fn introduce(secret: &Secret, url: &str, audit_log: &Path) -> Result<()> {
    let (place, value) = if io::stdout().is_terminal() {
        ("It is not shown again", secret.reveal().to_owned())
    } else {
        let save = || -> Result<PathBuf> {
            let mut file = tempfile::Builder::new().prefix("token-").tempfile_in(audit_log.with_file_name("."))?;
            writeln!(file, "{}", secret.reveal())?;
            Ok(file.keep()?.1.canonicalize()?)
        };
        let path = save().context("the first token could not be saved: make one with `ridgetree token create`")?;
        let path = shell_words::quote(&path.to_string_lossy()).into_owned();
        ("It is in a file that only you can read", format!("$(cat {})", printable(&path)))
    };
    print_text(&format!(
        "\nThis first start made the admin token {:?}. {place}. Paste it into the page, or:\n\n  \
         TOKEN={value}\n  curl -H \"Authorization: Bearer $TOKEN\" --data-binary @print.png {url}/v1/identify\n\n\
         `ridgetree token` makes narrower tokens, and replaces a lost one.\n",
        Gallery::FIRST_TOKEN
    ))
}

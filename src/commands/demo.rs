use std::{
    fs,
    io::{self, IsTerminal},
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use ridgetree::{Gallery, TokenScope};
use ridgetree_formats::encode_png;
use ridgetree_server::{Config, Limits, Sample, Server, Transport};
use ridgetree_synth::SyntheticFinger;
use serde_json::json;

use crate::{
    Cli,
    batch::{self, Pace},
    console::{Console, print_json, print_text},
    status::Status,
    table::printable,
    values::parse_address,
};

const SEED: u64 = 1;
const SUBJECTS: [&str; 6] = ["alice", "bob", "carol", "dave", "erin", "frank"];
const STRANGER: &str = "stranger";
const TOKEN_PREFIX: &str = "demo-";

/// Marks a folder as the demo's own, so that it never writes among anyone's files.
const MARKER: &str = ".ridgetree-demo";

/// Draw made-up fingers, enroll them, and identify new impressions
#[derive(clap::Args)]
pub struct Demo {
    /// The folder to leave the pictures and the gallery in
    #[arg(long, value_name = "DIR", default_value = "ridgetree-demo")]
    out: PathBuf,

    /// Then open the web page, with prints to try
    #[arg(long)]
    serve: bool,

    /// With --serve, the loopback address and port [default: a free port]
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:0", hide_default_value = true)]
    #[arg(value_parser = parse_address, requires = "serve")]
    listen: SocketAddr,
}

impl Demo {
    pub fn run(self, console: Console) -> Result<Status> {
        let say = |text: &str| if console.json { Ok(()) } else { print_text(text) };
        let out = self.out.to_str().context("the demo's folder needs a name in Unicode")?;
        self.claim_folder().with_context(|| out.to_owned())?;
        let [gallery, known, probes] = ["gallery", "enroll", "probes"].map(|name| format!("{out}/{name}"));
        say(&format!("Drawing {} made-up fingers in {}\n", SUBJECTS.len() + 1, printable(out)))?;
        draw(known.as_ref(), probes.as_ref(), console)?;

        let steps: [(&str, &[&str]); 2] = [
            (
                "One impression of each is enrolled, but for the stranger's",
                &["enroll", &gallery, &known, "--subject-from", "name"],
            ),
            (
                "New impressions are searched for; a name in brackets is only the nearest",
                &["identify", &gallery, &probes, "--top", "1"],
            ),
        ];
        for (what, arguments) in steps {
            say(&format!("\n{what}:\n$ ridgetree {}\n", typed(arguments)))?;
            if Cli::try_parse_from(["ridgetree"].iter().chain(arguments))?.command.run(console)? == Status::Error {
                return Ok(Status::Error);
            }
        }
        let (enrolled, probe) = (format!("{known}/alice.png"), format!("{probes}/alice_1.png"));
        let tries: [&[&str]; 3] =
            [&["compare", &enrolled, &probe], &["verify", &gallery, "bob", &probe], &["list", &gallery]];
        let tries: String = tries.iter().map(|arguments| format!("  ridgetree {}\n", typed(arguments))).collect();
        say(&format!(
            "\nA score of 40 is reached by 1 in 10,000 different fingers. The files are yours to try:\n{tries}"
        ))?;
        if self.serve {
            self.serve(gallery.as_ref(), probes.as_ref(), console)?;
        }
        Ok(Status::Success)
    }

    /// Its token is in the link, so it lasts only as long as the server.
    fn serve(&self, gallery: &Path, probes: &Path, console: Console) -> Result<()> {
        let sample = |name: &str| {
            let name = format!("{name}_1.png");
            fs::read(probes.join(&name)).map(|png| Sample { name, png })
        };
        let server = Server::bind(Config {
            listen: self.listen,
            transport: Transport::Loopback,
            audit_log: self.out.join("audit.jsonl"),
            threads: console.threads(),
            limits: Limits::default(),
            samples: SUBJECTS.into_iter().chain([STRANGER]).map(sample).collect::<Result<_, _>>()?,
        })?;
        let gallery = Arc::new(Gallery::open(gallery)?);
        let earlier = gallery.tokens()?;
        // A demo that was killed has left its own.
        for token in earlier.iter().filter(|token| token.name.starts_with(TOKEN_PREFIX) && token.revoked_at.is_none()) {
            gallery.revoke_token(&token.name)?;
        }
        let name = format!("{TOKEN_PREFIX}{}", earlier.len() + 1);
        let secret = gallery.create_token(&name, &[TokenScope::Admin])?;
        let link = format!("{}/#token={}", server.url(), secret.reveal());
        if console.json {
            print_json(&[json!({"url": server.url(), "token": secret.reveal()})])?;
        } else {
            print_text(&format!("\nThe web page is at this link until you press Ctrl-C:\n  {link}\n"))?;
            if io::stdout().is_terminal() {
                // Without a browser, the link is enough.
                let _ = open::that_detached(&link);
            }
        }
        server.run(&gallery, gallery.path().display().to_string());
        Ok(gallery.revoke_token(&name).map(drop)?)
    }

    fn claim_folder(&self) -> Result<()> {
        fs::create_dir_all(&self.out)?;
        let is_free = self.out.join(MARKER).exists() || fs::read_dir(&self.out)?.next().is_none();
        ensure!(is_free, "the folder holds other files: name a new one with --out");
        Ok(fs::write(self.out.join(MARKER), "")?)
    }
}

fn draw(known: &Path, probes: &Path, console: Console) -> Result<()> {
    let pictures = |(number, name): (u64, &str)| -> Result<()> {
        let finger = SyntheticFinger::new(SEED, number);
        let first = (name != STRANGER).then(|| (0, known.join(format!("{name}.png"))));
        for (impression, path) in first.into_iter().chain([1, 2].map(|n| (n, probes.join(format!("{name}_{n}.png"))))) {
            let image = finger.image(impression);
            let png = encode_png(image.pixels(), [image.width(), image.height()], image.dpi())?;
            fs::write(&path, png).with_context(|| path.display().to_string())?;
        }
        Ok(())
    };
    [known, probes].into_iter().try_for_each(fs::create_dir_all)?;
    let people = (0..).zip(SUBJECTS.into_iter().chain([STRANGER]));
    batch::run(people, console.threads(), Pace::LIVE, pictures, |drawn| drawn.into_iter().collect())
}

/// The arguments as a shell takes them.
fn typed(arguments: &[&str]) -> String {
    printable(&shell_words::join(arguments)).into_owned()
}

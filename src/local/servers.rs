//! PostgreSQL and NATS, on loopback and behind secrets that are made up at their first start.

use std::{
    env,
    fs::{self, DirBuilder},
    os::unix::{
        fs::{DirBuilderExt, MetadataExt, chown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, anyhow, ensure};

use super::{LOCK_FILE, member::Member, write_private};

pub const POSTGRES_USER: &str = "ridgetree";
pub const POSTGRES_PASSWORD_FILE: &str = "postgres.password";
pub const NATS_TOKEN_FILE: &str = "nats.token";

/// Where Debian puts them, which is on no ordinary user's path. PostgreSQL has a folder for each version.
const DEBIAN_POSTGRES: &str = "/usr/lib/postgresql";
const DEBIAN_NATS: &str = "/usr/sbin";

/// PostgreSQL refuses to run as root, who lends it this account.
const POSTGRES_ACCOUNT: &str = "postgres";

pub struct Programs {
    postgres_folder: PathBuf,
    nats: PathBuf,
}

impl Programs {
    pub fn find() -> Result<Self> {
        let mut versions: Vec<_> = fs::read_dir(DEBIAN_POSTGRES).into_iter().flatten().flatten().collect();
        versions.sort_by_key(|version| version.file_name());
        let debian = versions.iter().rev().map(|version| version.path().join("bin")).chain([DEBIAN_NATS.into()]);
        let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).chain(debian).collect();
        let holder = |program: &str, package| {
            let found = folders.iter().find(|folder| folder.join(program).is_file());
            found.with_context(|| format!("{program} was not found: install the package {package}"))
        };
        let nats = holder("nats-server", "nats-server")?.join("nats-server");
        Ok(Self { postgres_folder: holder("initdb", "postgresql")?.clone(), nats })
    }

    pub fn postgres(&self, folder: &Path, port: u16) -> Result<Member> {
        let is_root = folder.join(LOCK_FILE).metadata()?.uid() == 0;
        let account = if is_root { Some([account_id("-u")?, account_id("-g")?]) } else { None };
        let (home, data) = (folder.join("postgres"), folder.join("postgres/data"));
        let command = |program: &str| {
            let mut command = Command::new(self.postgres_folder.join(program));
            command.current_dir("/").arg("-D").arg(&data);
            if let Some([user, group]) = account {
                command.uid(user).gid(group);
            }
            command
        };
        if !data.exists() {
            let (password, lent) = (random_text()?, home.join("password"));
            DirBuilder::new().mode(0o700).recursive(true).create(&home)?;
            write_private(&folder.join(POSTGRES_PASSWORD_FILE), &password)?;
            write_private(&lent, &password)?;
            for path in [&home, &lent] {
                chown(path, account.map(|[user, _]| user), account.map(|[_, group]| group))?;
            }
            let options = ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--data-checksums", "--pwfile"];
            let made = command("initdb").args(["--username", POSTGRES_USER]).args(options).arg(&lent).output()?;
            fs::remove_file(lent)?;
            let hint =
                if is_root { " (it runs as the user postgres, who must be able to reach the folder)" } else { "" };
            ensure!(made.status.success(), "{}{hint}", String::from_utf8_lossy(&made.stderr).trim());
        }
        let mut server = command("postgres");
        server.args(["-h", "127.0.0.1", "-p", &port.to_string(), "-k", ""]);
        let mut member = Member::new(folder, "postgres".into(), server);
        member.stop.insert(command("pg_ctl")).args(["stop", "--mode=fast"]);
        Ok(member)
    }

    pub fn nats(&self, folder: &Path, port: u16) -> Result<Member> {
        let configuration = folder.join("nats.conf");
        if !configuration.exists() {
            let token = random_text()?;
            write_private(&folder.join(NATS_TOKEN_FILE), &token)?;
            write_private(&configuration, format!("authorization {{ token: \"{token}\" }}\n"))?;
        }
        let mut server = Command::new(&self.nats);
        server.args(["--addr", "127.0.0.1", "--port", &port.to_string(), "--config"]).arg(configuration);
        Ok(Member::new(folder, "nats".into(), server))
    }
}

/// 128 bits, in hex.
pub fn random_text() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| anyhow!("{cause}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

fn account_id(flag: &str) -> Result<u32> {
    let id = String::from_utf8(Command::new("id").args([flag, POSTGRES_ACCOUNT]).output()?.stdout)?.trim().parse();
    id.context("PostgreSQL does not run as root, and there is no user postgres: run this as an ordinary user")
}

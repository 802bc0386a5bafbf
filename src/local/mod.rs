//! A cluster on this machine, in one folder.

mod member;
mod servers;

use std::{
    collections::BTreeMap,
    env,
    fs::{self, File, Permissions},
    io::Write,
    net::{Ipv4Addr, TcpListener, TcpStream},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use member::Member;
use ridgetree_cluster::Shard;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

const WATCH_PAUSE: Duration = Duration::from_millis(50);

/// Marks a folder as a cluster's. The running one keeps it locked.
const LOCK_FILE: &str = "cluster.lock";

pub struct Layout {
    pub shards: u16,
    pub replicas: u16,
    pub fronts: u16,
    pub restart_after: Duration,
}

pub struct LocalCluster {
    folder: PathBuf,
    variables: BTreeMap<&'static str, String>,
    fronts: Vec<String>,
    /// In the order of their start.
    members: Vec<Member>,
    /// `None` while it starts, when the end of a member is an error.
    restart_after: Option<Duration>,
    stop_asked: Arc<AtomicBool>,
    _lock: File,
}

impl LocalCluster {
    /// Returns once every shard can be searched.
    pub fn start(folder: &Path, layout: Layout) -> Result<Self> {
        let programs = servers::Programs::find()?;
        let lock = claim(folder).with_context(|| folder.display().to_string())?;
        let (folder, stop_asked) = (folder.canonicalize()?, Arc::default());
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&stop_asked))?;
        }
        let ports = free_ports(2 + layout.fronts)?;
        let (postgres, nats, front_ports) = (ports[0], ports[1], &ports[2..]);
        let url = format!("postgres://{}@127.0.0.1:{postgres}/postgres", servers::POSTGRES_USER);
        let file = |name| folder.join(name).to_string_lossy().into_owned();
        let variables = BTreeMap::from([
            ("GALLERY", url.clone()),
            ("RIDGETREE_CACHE", file("cache")),
            ("RIDGETREE_NATS_TOKEN_FILE", file(servers::NATS_TOKEN_FILE)),
            ("RIDGETREE_NATS_URL", format!("nats://127.0.0.1:{nats}")),
            ("RIDGETREE_POSTGRES_PASSWORD_FILE", file(servers::POSTGRES_PASSWORD_FILE)),
        ]);
        let line = |(name, value): (&&str, &String)| format!("export {name}={}\n", shell_words::quote(value));
        fs::write(folder.join("env"), variables.iter().map(line).collect::<String>())?;
        let members = vec![programs.postgres(&folder, postgres)?, programs.nats(&folder, nats)?];
        let fronts = front_ports.iter().map(|port| format!("http://127.0.0.1:{port}")).collect();
        let mut cluster = Self { folder, variables, fronts, members, restart_after: None, stop_asked, _lock: lock };

        for (shard, replica) in Shard::all(layout.shards).flat_map(|it| (1..=layout.replicas).map(move |n| (it, n))) {
            let name = format!("searcher-{}-{replica}", shard.number());
            let mut command = cluster.ridgetree(&["searcher", &url, "--shard", &shard.to_string(), "--folder"])?;
            command.arg(cluster.folder.join(&name));
            cluster.members.push(Member::new(&cluster.folder, name, command));
        }
        cluster.step(&["shards", &url, "--wait", "--set", &layout.shards.to_string()])?;
        cluster.start_fronts(&url, front_ports)?;
        cluster.restart_after = Some(layout.restart_after);
        Ok(cluster)
    }

    /// What a process needs in its environment to use the cluster, and its URL as `GALLERY`.
    pub fn variables(&self) -> &BTreeMap<&'static str, String> {
        &self.variables
    }

    /// The HTTP servers' URLs.
    pub fn fronts(&self) -> &[String] {
        &self.fronts
    }

    /// Keeps it running until a signal asks it to stop.
    pub fn watch(&mut self) -> Result<()> {
        self.watch_until(|| Ok(None::<()>)).map(drop)
    }

    /// Keeps it running while a command does, with the cluster's variables.
    pub fn run(&mut self, command: &mut Command) -> Result<ExitStatus> {
        let mut child = self.with_variables(command).spawn()?;
        let ended = self.watch_until(|| Ok(child.try_wait()?));
        let _ = (child.kill(), child.wait());
        ended?.context("stopped")
    }

    fn start_fronts(&mut self, url: &str, ports: &[u16]) -> Result<()> {
        let token = self.folder.join("token");
        if !ports.is_empty() && !token.exists() {
            let name = format!("local-{}", &servers::random_text()?[..8]);
            let made = self.ridgetree(&["token", "create", url, &name, "--scope", "admin"])?.output()?;
            ensure!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr).trim());
            write_private(&token, &made.stdout)?;
        }
        for (number, &port) in (1..).zip(ports) {
            let name = format!("front-{number}");
            let mut command =
                self.ridgetree(&["serve", url, "--listen", &format!("127.0.0.1:{port}"), "--audit-log"])?;
            command.arg(self.folder.join(format!("logs/{name}-audit.jsonl")));
            self.members.push(Member::new(&self.folder, name, command));
            self.watch_until(|| Ok(TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok()))?.context("stopped")?;
        }
        Ok(())
    }

    /// Runs a command of this program, whose messages matter only if it fails.
    fn step(&mut self, arguments: &[&str]) -> Result<()> {
        let log = self.folder.join("logs/start.log");
        let mut command = self.ridgetree(arguments)?;
        let ended = self.run(command.stdout(Stdio::null()).stderr(File::create(&log)?))?;
        ensure!(ended.success(), "{}", member::last_line(&log));
        Ok(())
    }

    fn ridgetree(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = Command::new(env::current_exe()?);
        self.with_variables(&mut command).args(arguments);
        Ok(command)
    }

    /// Variables that are meant for another cluster are left out.
    fn with_variables<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for (name, _) in env::vars_os() {
            if ["RIDGETREE_NATS_", "RIDGETREE_POSTGRES_"].iter().any(|start| name.to_string_lossy().starts_with(start))
            {
                command.env_remove(name);
            }
        }
        command.envs(&self.variables)
    }

    /// Gives `None` if a signal came first.
    fn watch_until<T>(&mut self, mut done: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
        while !self.stop_asked.load(Ordering::Relaxed) {
            self.members.iter_mut().try_for_each(|member| member.tend(self.restart_after))?;
            if let Some(done) = done()? {
                return Ok(Some(done));
            }
            thread::sleep(WATCH_PAUSE);
        }
        Ok(None)
    }
}

impl Drop for LocalCluster {
    fn drop(&mut self) {
        while self.members.pop().is_some() {}
    }
}

fn claim(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder)?;
    let path = folder.join(LOCK_FILE);
    ensure!(path.exists() || fs::read_dir(folder)?.next().is_none(), "it is not empty, and is not a cluster's folder");
    let lock = File::create(path)?;
    ensure!(lock.try_lock().is_ok(), "a cluster is running in it");
    // PostgreSQL may run as another user, who must pass through it.
    fs::set_permissions(folder, Permissions::from_mode(0o711))?;
    for name in ["logs", "pids"] {
        fs::create_dir_all(folder.join(name))?;
        fs::set_permissions(folder.join(name), Permissions::from_mode(0o700))?;
    }
    Ok(lock)
}

fn free_ports(count: u16) -> Result<Vec<u16>> {
    let held = (0..count).map(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).collect::<Result<Vec<_>, _>>()?;
    held.iter().map(|listener| Ok(listener.local_addr()?.port())).collect()
}

fn write_private(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let file = File::options().write(true).create(true).truncate(true).mode(0o600).open(path);
    file.and_then(|mut file| file.write_all(content.as_ref())).with_context(|| path.display().to_string())
}

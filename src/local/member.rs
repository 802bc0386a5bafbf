//! One process of a local cluster.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};

use crate::console::note;

/// Its output goes to `logs/NAME.log`, and its process id to `pids/NAME`. Dropping it stops it.
pub struct Member {
    name: String,
    command: Command,
    /// Asks it to stop, if it is not simply to be killed.
    pub stop: Option<Command>,
    log: PathBuf,
    pid_file: PathBuf,
    state: State,
}

enum State {
    New,
    Running(Child),
    Ended(Instant),
}

impl Member {
    pub fn new(folder: &Path, name: String, command: Command) -> Self {
        let (log, pid_file) = (folder.join(format!("logs/{name}.log")), folder.join("pids").join(&name));
        Self { name, command, stop: None, log, pid_file, state: State::New }
    }

    /// Starts it if that is due. Without `restart_after`, its end is an error.
    pub fn tend(&mut self, restart_after: Option<Duration>) -> Result<()> {
        match &mut self.state {
            State::Running(child) => {
                let Some(status) = child.try_wait()? else { return Ok(()) };
                self.state = State::Ended(Instant::now());
                let _ = fs::remove_file(&self.pid_file);
                let Some(pause) = restart_after else { bail!("{} ended: {}", self.name, last_line(&self.log)) };
                note(format_args!("{} ended ({status}), and starts again in {} s", self.name, pause.as_secs()));
            }
            State::Ended(at) if Some(at.elapsed()) < restart_after => {}
            State::New | State::Ended(_) => {
                let log = File::options().create(true).append(true).open(&self.log)?;
                let started = self.command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn();
                let child = started.with_context(|| format!("{} could not be started", self.name))?;
                let id = child.id();
                self.state = State::Running(child);
                fs::write(&self.pid_file, format!("{id}\n"))?;
            }
        }
        Ok(())
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        let State::Running(child) = &mut self.state else { return };
        if let Some(stop) = &mut self.stop {
            let _ = stop.output();
        }
        let _ = (child.kill(), child.wait(), fs::remove_file(&self.pid_file));
    }
}

/// What a log ends with, and where to read more.
pub fn last_line(log: &Path) -> String {
    let text = fs::read_to_string(log).unwrap_or_default();
    format!("{} (see {})", text.lines().last().unwrap_or_default(), log.display())
}

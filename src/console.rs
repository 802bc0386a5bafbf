//! What every command shares: `--json` and `--threads`, results on standard output, and the rest on standard error.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    num::NonZeroUsize,
    thread,
};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::{
    batch::Pace,
    status::Status,
    table::{Table, printable},
};

/// More threads than any machine has cores would only use up memory.
const MAX_THREADS: i64 = 1024;

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "General options")]
pub struct Console {
    /// Print each result as a line of JSON
    #[arg(long, global = true)]
    pub json: bool,

    /// Use this many threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
}

/// A result: one line of JSON, or rows of a table.
pub trait Line: Serialize {
    fn rows(&self) -> Vec<Vec<String>>;
}

impl Console {
    pub fn threads(&self) -> usize {
        self.threads.map_or_else(|| thread::available_parallelism().map_or(1, NonZeroUsize::get), usize::from)
    }

    /// How often to print a batch's results.
    pub fn pace(&self) -> Pace {
        if self.json { Pace::LIVE } else { Pace::TABLE }
    }

    /// Holds the libraries' thread pool to `--threads`.
    pub fn limit_threads(&self) -> Result<()> {
        match self.threads {
            Some(1) => rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?,
            Some(threads) => rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?,
            None => {}
        }
        Ok(())
    }

    /// Ends a command that has one result: a line of JSON, or a sentence.
    pub fn done(&self, json: impl Serialize, sentence: impl Display) -> Result<Status> {
        if self.json {
            print_json(&[json])?
        } else {
            print_text(&format!("{}\n", printable(&sentence.to_string())))?
        }
        Ok(Status::Success)
    }

    pub fn print(&self, table: &mut Table, lines: &[impl Line]) -> Result<()> {
        if self.json {
            print_json(lines)
        } else {
            print_text(&table.render(lines.iter().flat_map(Line::rows).collect()))
        }
    }
}

pub fn print_json(lines: &[impl Serialize]) -> Result<()> {
    let mut text = Vec::new();
    for line in lines {
        serde_json::to_writer(&mut text, line)?;
        text.push(b'\n');
    }
    Ok(io::stdout().write_all(&text)?)
}

/// Unlike `print!`, a closed pipe is an error here and not a panic.
pub fn print_text(text: &str) -> Result<()> {
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// A message on standard error.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "ridgetree: {}", printable(&message.to_string()));
}

/// A bar on standard error, if that is a terminal. Only then is `count` called. Print inside its `suspend`.
pub fn progress(unit: &str, count: impl FnOnce() -> Option<usize>) -> ProgressBar {
    match io::stderr().is_terminal().then(count).flatten() {
        Some(count @ 2..) => {
            let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left");
            let style = ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::new(count as u64).with_style(style).with_finish(ProgressFinish::AndClear)
        }
        _ => ProgressBar::hidden(),
    }
}

/// A bar for a library call that tells how much it has done, and of how much.
pub fn follow(unit: &str) -> impl FnMut(u64, u64) {
    let mut bar = None;
    move |done, total| bar.get_or_insert_with(|| progress(unit, || usize::try_from(total).ok())).set_position(done)
}

/// `3 prints`, `1 print`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

//! The commands. Each has its arguments and a `run` that gives its exit status.

mod backup;
mod check;
#[cfg(unix)]
mod cluster;
mod compare;
mod completions;
mod dedup;
mod demo;
mod enroll;
mod eval;
mod export;
mod extract;
mod fit;
mod identify;
mod import;
mod info;
mod inspect;
mod list;
mod man;
mod merge;
mod not_duplicate;
mod reextract;
mod remove;
mod rename;
mod searcher;
mod serve;
mod shards;
mod synth;
mod token;
mod verify;

use anyhow::Result;

use crate::{console::Console, status::Status};

#[derive(clap::Subcommand)]
pub enum Command {
    Demo(demo::Demo),
    Enroll(enroll::Enroll),
    Identify(identify::Identify),
    Verify(verify::Verify),
    Compare(compare::Compare),
    Extract(extract::Extract),
    Inspect(inspect::Inspect),
    List(list::List),
    Info(info::Info),
    Remove(remove::Remove),
    Rename(rename::Rename),
    Merge(merge::Merge),
    Dedup(dedup::Dedup),
    NotDuplicate(not_duplicate::NotDuplicate),
    Serve(serve::Serve),
    Token(token::Token),
    Check(check::Check),
    Backup(backup::Backup),
    Export(export::Export),
    Import(import::Import),
    Reextract(reextract::Reextract),
    Searcher(searcher::Searcher),
    Shards(shards::Shards),
    #[cfg(unix)]
    Cluster(cluster::Cluster),
    Synth(synth::Synth),
    Eval(eval::Eval),
    Completions(completions::Completions),
    Man(man::Man),
    #[command(hide = true)] // It serves those who change the source.
    Fit(fit::Fit),
}

impl Command {
    pub fn run(self, console: Console) -> Result<Status> {
        match self {
            Self::Demo(command) => command.run(console),
            Self::Enroll(command) => command.run(console),
            Self::Identify(command) => command.run(console),
            Self::Verify(command) => command.run(console),
            Self::Compare(command) => command.run(console),
            Self::Extract(command) => command.run(console),
            Self::Inspect(command) => command.run(console),
            Self::List(command) => command.run(console),
            Self::Info(command) => command.run(console),
            Self::Remove(command) => command.run(console),
            Self::Rename(command) => command.run(console),
            Self::Merge(command) => command.run(console),
            Self::Dedup(command) => command.run(console),
            Self::NotDuplicate(command) => command.run(console),
            Self::Serve(command) => command.run(console),
            Self::Token(command) => command.run(console),
            Self::Check(command) => command.run(console),
            Self::Backup(command) => command.run(console),
            Self::Export(command) => command.run(console),
            Self::Import(command) => command.run(console),
            Self::Reextract(command) => command.run(console),
            Self::Searcher(command) => command.run(console),
            Self::Shards(command) => command.run(console),
            #[cfg(unix)]
            Self::Cluster(command) => command.run(console),
            Self::Synth(command) => command.run(console),
            Self::Eval(command) => command.run(console),
            Self::Completions(command) => command.run(),
            Self::Man(command) => command.run(),
            Self::Fit(command) => command.run(),
        }
    }
}

//! What `identify` and `verify` share: files grouped into queries, answered on all cores and reported in order.

use std::{collections::HashMap, iter};

use anyhow::Result;
use ridgetree::{
    Extractor, Outcome, Print, SearchOptions,
    report::{Answered, Decided, Reading},
};
use serde::Serialize;

use crate::{
    batch,
    console::{Console, Line, note, progress},
    inputs::{Input, Inputs},
    reading::ReadOptions,
    status::Status,
    table::Table,
};

/// The files of one person.
struct Query {
    /// The manifest's name for them.
    subject: Option<String>,
    files: Vec<Input>,
}

pub struct Queries<'a> {
    pub inputs: Inputs<'a>,
    /// All the files are one query.
    pub together: bool,
    pub options: &'a ReadOptions,
    pub extractor: Extractor,
    /// The answer's fields in the line of a query that failed.
    pub absent: serde_json::Value,
}

/// The library's answer to a query.
pub trait Answer: Decided + Serialize + Send {
    /// Its fields in the line of a query that failed, apart from `outcome`.
    fn absent() -> serde_json::Value;

    /// Its rows, without their first cell, which names the query.
    fn rows(&self) -> Vec<Vec<String>>;
}

#[derive(Serialize)]
#[serde(untagged)]
enum Reply<A> {
    Answered(Answered<A>),
    Failed {
        outcome: &'static str,
        #[serde(flatten)]
        absent: serde_json::Value,
        extract_ms: (),
        search_ms: (),
        reason: (),
    },
}

#[derive(Serialize)]
struct Report<A> {
    probe: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<String>,
    /// Only where there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<String>,
    #[serde(flatten)]
    reply: Reply<A>,
    error: Option<String>,
    #[serde(skip)]
    messages: Vec<String>,
}

impl<A: Answer> Line for Report<A> {
    fn rows(&self) -> Vec<Vec<String>> {
        let name = match (&self.query, self.files.len()) {
            (Some(subject), _) => subject.clone(),
            (None, 0) => self.probe.clone(),
            (None, files) => format!("{} and {} more", self.probe, files - 1),
        };
        let rows = match &self.reply {
            Reply::Answered(answered) => answered.answer.rows(),
            Reply::Failed { outcome, .. } => vec![vec![(*outcome).to_owned()]],
        };
        let names = iter::once(name).chain(iter::repeat(String::new()));
        names.zip(rows).map(|(name, row)| iter::once(name).chain(row).collect()).collect()
    }
}

impl Queries<'_> {
    pub fn answer<A: Answer>(
        &self,
        console: Console,
        mut table: Table,
        search: impl Fn(&[Print]) -> ridgetree::Result<A> + Sync,
    ) -> Result<Status> {
        let queries = self.grouped()?;
        let bar = progress("queries", || queries.size_hint().1.or_else(|| self.inputs.count()));
        let mut status = Status::Success;
        batch::run(
            queries,
            console.threads(),
            console.pace(),
            |query| self.report(query, &search),
            |reports| {
                bar.inc(reports.len() as u64);
                bar.suspend(|| {
                    for report in &reports {
                        report.messages.iter().for_each(note);
                        status.worsen(match &report.reply {
                            Reply::Answered(answered) if report.error.is_none() => answered.answer.outcome().into(),
                            _ => Status::Error,
                        });
                    }
                    console.print(&mut table, &reports)
                })
            },
        )?;
        Ok(status)
    }

    fn grouped(&self) -> Result<Box<dyn Iterator<Item = Query> + Send + '_>> {
        let files = self.inputs.files()?;
        if self.together {
            return Ok(Box::new(iter::once(Query { subject: None, files: files.collect() })));
        } else if self.inputs.manifest.is_none() {
            return Ok(Box::new(files.map(|file| Query { subject: None, files: vec![file] })));
        }
        let (mut queries, mut places) = (Vec::new(), HashMap::new());
        for file in files {
            let place = *places.entry(file.subject.clone()).or_insert(queries.len());
            if place == queries.len() {
                queries.push(Query { subject: file.subject.clone(), files: Vec::new() });
            }
            queries[place].files.push(file);
        }
        Ok(Box::new(queries.into_iter()))
    }

    /// A bad file among several is reported, and the others are still searched for.
    fn report<A: Answer>(&self, query: Query, search: impl Fn(&[Print]) -> ridgetree::Result<A>) -> Report<A> {
        let names: Vec<String> = query.files.iter().map(Input::name).collect();
        let mut report = Report {
            probe: names.first().cloned().unwrap_or_default(),
            query: query.subject,
            files: if names.len() > 1 { names.clone() } else { Vec::new() },
            reply: Reply::Failed {
                outcome: "error",
                absent: self.absent.clone(),
                extract_ms: (),
                search_ms: (),
                reason: (),
            },
            error: None,
            messages: Vec::new(),
        };
        if names.len() > SearchOptions::MAX_PROBES {
            report.fail(&names[0], ridgetree::Error::QuerySize(names.len()));
            return report;
        }
        let mut whole = Reading::default();
        for (file, name) in query.files.iter().zip(&names) {
            match self.options.read(file, &self.extractor) {
                Ok(reading) => {
                    report.messages.extend(reading.notes.iter().map(|note| format!("{name}: {note}")));
                    whole.append(reading);
                }
                Err(error) => report.fail(name, error),
            }
        }
        if !whole.prints.is_empty() {
            match whole.answer(search) {
                Ok(answered) => {
                    report.messages.extend(answered.reason.iter().map(|reason| format!("{}: {reason}", names[0])));
                    report.reply = Reply::Answered(answered);
                }
                Err(error) => report.fail(&names[0], error),
            }
        }
        report
    }
}

impl<A> Report<A> {
    fn fail(&mut self, file: &str, cause: impl std::fmt::Display) {
        let message = format!("{file}: {cause}");
        self.error.get_or_insert_with(|| message.clone());
        self.messages.push(message);
    }
}

pub fn outcome_text(outcome: Outcome) -> String {
    outcome.name().replace('_', " ")
}

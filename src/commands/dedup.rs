use std::path::PathBuf;

use anyhow::Result;
use ridgetree::{Band, DedupOptions, DuplicatePair};
use ridgetree_eval::report::inert;

use crate::{
    console::{Console, Line, counted, follow, note, print_text},
    status::Status,
    table::{
        Column::{Number, Text},
        Table,
    },
    values::{parse_effort, parse_rate},
};

/// Find the subjects that are enrolled more than once
///
/// A run that is killed goes on where it stopped, and a later one searches only the new prints. The exit code is 0 if
/// there are duplicates and 1 if there are none. `merge` or `not-duplicate` settles a pair.
#[derive(clap::Args)]
pub struct Dedup {
    /// The gallery's folder or postgres:// URL
    gallery: PathBuf,

    /// Find the subjects that are in this other gallery too
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,

    /// Print the pairs as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,

    /// List only the pairs with a print that was enrolled since the last finished run
    #[arg(long)]
    new: bool,

    /// Search every print again
    #[arg(long)]
    restart: bool,

    /// The chance that the whole run marks any false pair as certain
    #[arg(long, value_name = "P", default_value_t = DedupOptions::default().certain_fpir, value_parser = parse_rate)]
    fpir: f64,

    /// The false pairs to review for each subject, at most
    #[arg(long, value_name = "P", default_value_t = DedupOptions::default().review_fpir, value_parser = parse_rate)]
    review_fpir: f64,

    /// The work spent in the index: more takes longer and finds more of the poor prints
    #[arg(long, value_name = "X", default_value_t = DedupOptions::default().effort, value_parser = parse_effort)]
    effort: f32,
}

impl Dedup {
    pub fn run(self, console: Console) -> Result<Status> {
        let (gallery, against) =
            (ridgetree_cluster::open(&self.gallery)?, self.against.map(ridgetree_cluster::open).transpose()?);
        let options = DedupOptions {
            certain_fpir: self.fpir,
            review_fpir: self.review_fpir,
            effort: self.effort,
            only_new: self.new,
            restart: self.restart,
            ..Default::default()
        };
        let found = gallery.dedup(against.as_ref(), &options, follow("prints"))?;
        if self.csv {
            print_text(&to_csv(&found.pairs)?)?;
        } else {
            let columns = &[Number("GROUP"), Text("SUBJECT"), Text("OTHER"), Number("SCORE"), Text("BAND")];
            console.print(&mut Table::new(columns), &found.pairs)?;
        }
        let certain = found.pairs.iter().filter(|pair| pair.band == Band::Certain).count();
        note(format_args!(
            "searched {}: {} certain (from {:.1}), {} to review (from {:.1})",
            counted(found.searched, "print"),
            counted(certain as u64, "pair"),
            found.certain_threshold,
            found.pairs.len() - certain,
            found.review_threshold,
        ));
        Ok(if found.pairs.is_empty() { Status::No } else { Status::Success })
    }
}

impl Line for DuplicatePair {
    fn rows(&self) -> Vec<Vec<String>> {
        let band = if self.band == Band::Certain { "certain" } else { "review" };
        let Self { group, subject, other, score, .. } = self;
        vec![vec![group.to_string(), subject.clone(), other.clone(), format!("{score:.1}"), band.to_owned()]]
    }
}

fn to_csv(pairs: &[DuplicatePair]) -> Result<String> {
    let mut out = csv::Writer::from_writer(Vec::new());
    out.write_record(["group", "subject", "other", "score", "band"])?;
    for row in pairs.iter().flat_map(Line::rows) {
        out.write_record(row.iter().map(|cell| inert(cell)))?;
    }
    Ok(String::from_utf8(out.into_inner()?)?)
}

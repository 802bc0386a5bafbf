//! What every experiment works with: the prints, the settings, galleries that do not last, and clocks.

use std::{path::Path, time::Instant};

use cpu_time::{ProcessTime, ThreadTime};
use rayon::prelude::*;
use ridgetree::{EnrollOptions, Gallery, Print, SearchOptions, VotingIndex};
use tempfile::TempDir;

use crate::{
    Dataset, Error, Method, Options, Result, Sample,
    rankings::{Listed, Ranking, Rankings},
};

/// Hears how far a run is. `()` ignores it.
pub trait Progress: Sync {
    /// A task of so many steps begins, and the one before it is over.
    fn begin(&self, _task: &str, _steps: usize) {}

    /// So many more of its steps are done.
    fn advance(&self, _steps: usize) {}
}

impl Progress for () {}

/// The setting of an experiment.
#[derive(Clone, Copy)]
pub struct Lab<'a> {
    /// The prints.
    pub dataset: &'a Dataset,
    /// The settings.
    pub options: &'a Options,
    /// An existing folder, with room for the galleries.
    pub scratch: &'a Path,
    /// Told of each long task.
    pub progress: &'a dyn Progress,
}

/// A gallery that is deleted when this is dropped.
pub struct Scratch(TempDir);

impl Scratch {
    /// Opens it, with nothing of it in this process's memory.
    pub fn open(&self) -> Result<Gallery> {
        Ok(Gallery::open_or_create(self.0.path())?)
    }
}

/// A print to search for, and whose it is.
#[derive(Clone, Copy)]
pub struct Probe<'a> {
    pub sample: &'a Sample,
    pub print: Option<&'a Print>,
}

impl<'a> Probe<'a> {
    /// The same probes, each with another print.
    pub fn with_prints(probes: &[Self], prints: impl IntoIterator<Item = &'a Option<Print>>) -> Vec<Self> {
        probes.iter().zip(prints).map(|(&probe, print)| Self { print: print.as_ref(), ..probe }).collect()
    }
}

impl<'a> From<&'a Sample> for Probe<'a> {
    fn from(sample: &'a Sample) -> Self {
        Self { sample, print: sample.print.as_ref().ok() }
    }
}

impl<'a> Lab<'a> {
    /// Each finger's first impressions.
    pub fn enrolled(&self) -> impl Iterator<Item = &'a [Sample]> + use<'a> {
        let count = self.options.enrolled;
        self.dataset.fingers().map(move |samples| &samples[..count.min(samples.len())])
    }

    /// The other impressions, or as many of them as the options allow.
    pub(crate) fn probes(&self) -> Result<Vec<Probe<'a>>> {
        let all: Vec<_> =
            self.dataset.fingers().flat_map(|samples| samples.iter().skip(self.options.enrolled)).collect();
        match self.options.probes.unwrap_or(usize::MAX).min(all.len()) {
            0 => Err(Error::NoProbes(self.options.enrolled)),
            count => Ok((0..count).map(|index| all[index * all.len() / count].into()).collect()),
        }
    }

    /// A new gallery of these samples, each under its finger's name, whatever its quality.
    pub fn gallery(&self, samples: impl IntoIterator<Item = &'a Sample>) -> Result<Scratch> {
        let prints =
            samples.into_iter().filter_map(|sample| Some((sample.finger.as_str(), sample.print.as_ref().ok()?)));
        self.enroll(None, prints)
    }

    /// A new gallery of the [`enrolled`](Self::enrolled) samples, with whatever a method needs.
    pub(crate) fn gallery_for(&self, method: Method) -> Result<Scratch> {
        let samples: Vec<_> = self.enrolled().flatten().collect();
        let prints: Vec<_> =
            samples.par_iter().filter_map(|sample| Some((sample.finger.as_str(), sample.print_for(method)?))).collect();
        self.enroll(method.index(), prints.iter().map(|(finger, print)| (*finger, print)))
    }

    fn enroll<'p>(
        &self,
        index: Option<VotingIndex>,
        prints: impl Iterator<Item = (&'p str, &'p Print)>,
    ) -> Result<Scratch> {
        let scratch = Scratch(TempDir::with_prefix_in(".gallery-", self.scratch).map_err(Error::at(self.scratch))?);
        let gallery = scratch.open()?;
        index.iter().try_for_each(|index| gallery.set_voting_index(index))?;
        let mut enroller = gallery.enroller(any_quality());
        enroller.enroll(prints)?.into_iter().try_for_each(|outcome| outcome.map(drop))?;
        enroller.finish()?;
        Ok(scratch)
    }

    /// Searches for each probe, on one of the pool's threads.
    pub(crate) fn search(
        &self,
        task: &str,
        gallery: &Gallery,
        probes: &[Probe],
        options: &SearchOptions,
    ) -> Result<Rankings> {
        self.progress.begin(task, probes.len());
        let search = |probe: &Probe| {
            let mut ranking =
                Ranking { probe: probe.sample.name(), finger: probe.sample.finger.clone(), ..Ranking::default() };
            if let Some(print) = probe.print {
                let start = Instant::now();
                let found = gallery.identify(std::slice::from_ref(print), options)?;
                ranking.search_ms = Some(1e3 * start.elapsed().as_secs_f64());
                // A longer list lets a voting method match a subject that its default list lacks.
                let usual = || found.candidates.iter().take(SearchOptions::default().top);
                ranking.matched = found.subject.filter(|name| usual().any(|candidate| candidate.subject == *name));
                ranking.share_read = found.share_read;
                ranking.listed = found.candidates.into_iter().map(Listed::from).collect();
            }
            self.progress.advance(1);
            Ok(ranking)
        };
        // An exhaustive search also uses idle threads, so its own thread's time would fall short.
        let start = ProcessTime::now();
        let mut searches: Vec<Ranking> = probes.par_iter().map(search).collect::<Result<_>>()?;
        let mean_ms = 1e3 * start.elapsed().as_secs_f64() / probes.len() as f64;
        searches.iter_mut().for_each(|search| search.cpu_ms = mean_ms);
        Ok(Rankings { subjects: gallery.info()?.subjects as usize, searches })
    }

    /// As [`search`](Self::search) for the best two subjects, one probe at a time, so that the times can be trusted.
    pub(crate) fn time(&self, task: &str, gallery: &Gallery, probes: &[Probe], effort: f32) -> Result<Rankings> {
        let options = SearchOptions { top: 2, effort, ..SearchOptions::default() };
        rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| self.search(task, gallery, probes, &options))
    }
}

pub fn any_quality() -> EnrollOptions {
    EnrollOptions { min_quality: Some(0), ..Default::default() }
}

/// Does some work, and gives the processor time that this thread spent on it.
pub fn cpu_ms<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = ThreadTime::now();
    (work(), 1e3 * start.elapsed().as_secs_f64())
}

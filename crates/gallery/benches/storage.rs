//! Times a gallery's storage: `cargo bench -p ridgetree --bench storage -- PRINTS`.
//!
//! Drawing a finger takes longer than enrolling it, so a few thousand made-up fingers are enrolled again and again,
//! each time with their minutiae moved. That suits the store and the index files, and says nothing of accuracy.

use std::{
    error::Error,
    fs,
    path::Path,
    time::{Duration, Instant},
};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use ridgetree::{EnrollOptions, Gallery, Minutia, Print, SearchOptions, Template};
use ridgetree_synth::SyntheticFinger;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FINGERS: u64 = 2_000;
const BATCH: u64 = 4_096;

/// Enough single enrolments to include the index's writes and merges.
const SINGLES: u64 = 256;

/// Further than a search tolerates, so that the copies of a finger are filed under different keys.
const SHIFT_PIXELS: i16 = 24;

struct Crowd(Vec<Template>);

impl Crowd {
    fn print(&self, number: u64) -> (String, Print) {
        let (finger, mut random) = (&self.0[(number % FINGERS) as usize], Pcg64Mcg::seed_from_u64(number));
        let mut moved = |at: u16| at.saturating_add_signed(random.random_range(-SHIFT_PIXELS..=SHIFT_PIXELS));
        let minutiae = finger.minutiae().iter().map(|m| Minutia { x: moved(m.x), y: moved(m.y), ..*m }).collect();
        let template = Template::new(finger.size(), finger.extractor(), minutiae, finger.ridges().cloned());
        (format!("subject {number}"), Print::from_template(template).expect("a made-up finger has ridges"))
    }
}

fn main() -> Result<()> {
    let prints = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(100_000);
    let crowd = Crowd((0..FINGERS).into_par_iter().map(|number| SyntheticFinger::new(1, number).template(0)).collect());
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let (full, empty) = (folder.path().join("full"), folder.path().join("empty"));

    let (started, cpu_before) = (Instant::now(), cpu_seconds());
    enroll_in_bulk(&full, &crowd, prints)?;
    println!("bulk enrolment: {:.0} prints a second", prints as f64 / started.elapsed().as_secs_f64());
    if let (Some(before), Some(after), Some(peak)) = (cpu_before, cpu_seconds(), statistic("status", "VmHWM:")) {
        println!(
            "  {:.0} microseconds of CPU a print, {peak} resident at most",
            1e6 * (after - before) / prints as f64
        );
    }
    let info = Gallery::open(&full)?.info()?;
    let (store, index) = (info.store_bytes / prints, &info.indexes[0]);
    println!("bytes a print: {store} in the store, {} in {} index segments", index.bytes / prints, index.segments);

    // The two alternate, so that the disk's moods fall on both.
    let (mut into_empty, mut into_full) = (Vec::new(), Vec::new());
    for (name, print) in (prints..prints + SINGLES).map(|number| crowd.print(number)) {
        for (path, times) in [(&empty, &mut into_empty), (&full, &mut into_full)] {
            times.push(timed(|| Gallery::open_or_create(path)?.enroll(&name, &print))?);
        }
    }
    report("open, one enrolment and close, empty gallery", into_empty);
    report("open, one enrolment and close, full gallery", into_full);

    let (warm, options) = (Gallery::open(&full)?, SearchOptions::default());
    let (mut first, mut again) = (Vec::new(), Vec::new());
    for number in 0..50 {
        let probe = [Print::from_template(SyntheticFinger::new(2, number).template(0))?];
        first.push(timed(|| Gallery::open(&full)?.identify(&probe, &options))?);
        again.push(timed(|| warm.identify(&probe, &options))?);
    }
    report("open, one search and close", first);
    report("one search of an open gallery", again);
    println!("  {} mapped as huge pages", statistic("smaps_rollup", "FilePmdMapped:").unwrap_or_default());

    let removals = (0..20).map(|number| timed(|| warm.remove(&format!("subject {}", number * prints / 20))));
    report("removal of a subject", removals.collect::<Result<_>>()?);
    report("purge of the index", vec![timed(|| warm.purge())?]);
    report("check", vec![timed(|| warm.check())?]);
    Ok(())
}

fn enroll_in_bulk(path: &Path, crowd: &Crowd, prints: u64) -> Result<()> {
    let gallery = Gallery::open_or_create(path)?;
    let mut enroller = gallery.enroller(EnrollOptions { min_quality: Some(0), ..Default::default() });
    for first in (0..prints).step_by(BATCH as usize) {
        let batch: Vec<_> =
            (first..prints.min(first + BATCH)).into_par_iter().map(|number| crowd.print(number)).collect();
        enroller.enroll(batch.iter().map(|(name, print)| (name.as_str(), print)))?;
    }
    Ok(enroller.finish()?)
}

fn timed<T>(work: impl FnOnce() -> ridgetree::Result<T>) -> Result<Duration> {
    let started = Instant::now();
    work()?;
    Ok(started.elapsed())
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let mean = times.iter().sum::<Duration>() / times.len() as u32;
    println!("{what}: median {:.2?}, mean {mean:.2?}", times[times.len() / 2]);
}

/// The process's user and system time, on Linux, which counts them in hundredths of a second.
fn cpu_seconds() -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let ticks = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2).map(|ticks| ticks.parse::<f64>().ok());
    Some(ticks.sum::<Option<f64>>()? / 100.0)
}

/// A line of one of Linux's files on this process's memory.
fn statistic(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(Path::new("/proc/self").join(file)).ok()?;
    Some(text.lines().find_map(|line| line.strip_prefix(name))?.trim().to_owned())
}

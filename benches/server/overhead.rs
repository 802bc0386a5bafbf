//! One search at a time, through each door in turn.

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::{quantile, rig::Rig};

/// After one that maps the index into both processes. Each door goes first in half of them.
const ROUNDS: usize = 4;

pub fn run(rig: &Rig) -> Result<()> {
    let client = Rig::client();
    for (kind, probes) in [("template", &rig.templates), ("PNG", &rig.images)] {
        let (mut library, mut http, mut added) = (Vec::new(), Vec::new(), Vec::new());
        for (round, probe) in (0..=ROUNDS).flat_map(|round| probes.iter().map(move |probe| (round, probe))) {
            let direct = || timed(|| rig.identify(probe));
            let served = || timed(|| rig.post(&client, "identify", probe));
            let ((subject, direct), ((status, answer), served)) = if round % 2 == 0 {
                (direct()?, served()?)
            } else {
                served().and_then(|first| Ok((direct()?, first)))?
            };
            ensure!(status == 200 && answer["match"].as_str() == subject.as_deref(), "the doors disagree: {answer}");
            if round > 0 {
                library.push(direct);
                http.push(served);
                added.push(served - direct);
            }
        }
        let mean = added.iter().sum::<f64>() / added.len() as f64;
        let [library, http, added] = [library, http, added].map(|mut times| quantile(&mut times, 0.5));
        println!(
            "{kind}: library {library:.2} ms, HTTP {http:.2} ms, added {added:.2} ms (medians); mean added {mean:.2} ms"
        );
    }
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, 1e3 * start.elapsed().as_secs_f64()))
}

//! Mixed work from many connections, beside the same work through the library on every core.
//!
//! Of ten requests, four search for a template, four search for a PNG, one enrols a new finger and one enrols it with
//! the check for duplicates. Each client sends its next request as soon as it has an answer.

use std::{
    collections::BTreeMap,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use ridgetree::EnrollOptions;
use ridgetree_synth::SyntheticFinger;

use crate::{
    quantile,
    rig::{NEWCOMER_SEED, Rig},
};

const CONNECTIONS: usize = 64;

/// Of each of the shorter stages.
const SHORT_SECONDS: u64 = 20;

/// A tenth of what `Retry-After` asks for, so that the overload stays an overload.
const RETRY_PAUSE: Duration = Duration::from_millis(100);

const MEMORY_SAMPLES: u32 = 10;

enum Task<'a> {
    Identify(&'a [u8]),
    Enroll { subject: String, template: Vec<u8>, unique: bool },
}

struct Load<'a> {
    rig: &'a Rig,
    issued: AtomicU64,
    /// The numbers of the tasks whose enrolment was acknowledged.
    enrolled: Mutex<Vec<u64>>,
}

pub fn run(mut rig: Rig, seconds: u64) -> Result<()> {
    let load = Load { rig: &rig, issued: AtomicU64::new(0), enrolled: Mutex::default() };
    let (before, cores) = (rig.gallery.info()?.prints, thread::available_parallelism()?.get());
    let short = SHORT_SECONDS.min(seconds);
    for probe in &rig.templates {
        rig.identify(probe)?;
    }
    // More threads than cores keep them busy while one waits for the disk.
    let library = || load.stage("library", 2 * cores, short, |task, _| load.direct(task));
    let served =
        |name, connections, seconds| load.stage(name, connections, seconds, |task, client| load.served(task, client));
    let (first, rate, last) = (library()?, served("HTTP", CONNECTIONS, seconds)?, library()?);
    println!("HTTP has {:.0}% of the library's throughput before and after", 200.0 * rate / (first + last));
    served("overload", 10 * CONNECTIONS, short)?;
    served("recovery", CONNECTIONS, short.div_ceil(2))?;

    let enrolled = load.enrolled.into_inner()?;
    rig.kill_server();
    for &number in &enrolled {
        let stored = rig.gallery.prints(&subject(number))?;
        ensure!(stored[0].template().to_bytes() == newcomer(number), "{} has another print", subject(number));
    }
    ensure!(rig.gallery.info()?.prints == before + enrolled.len() as u64, "a print was added and not acknowledged");
    println!("after a kill, the gallery has all {} acknowledged enrolments and no other", enrolled.len());
    Ok(())
}

fn subject(number: u64) -> String {
    format!("newcomer-{number}")
}

fn newcomer(number: u64) -> Vec<u8> {
    SyntheticFinger::new(NEWCOMER_SEED, number).template(0).to_bytes()
}

impl Load<'_> {
    /// Gives the tasks done a second. `perform` gives a task's status.
    fn stage(
        &self,
        name: &str,
        clients: usize,
        seconds: u64,
        perform: impl Fn(&Task, &ureq::Agent) -> Result<u16> + Sync,
    ) -> Result<f64> {
        let (start, length) = (Instant::now(), Duration::from_secs(seconds));
        let client = || -> Result<Vec<(u16, f64)>> {
            let (agent, mut answers, mut refused) = (Rig::client(), Vec::new(), None);
            while start.elapsed() < length {
                let (number, task) = refused.take().unwrap_or_else(|| self.next_task());
                let sent = Instant::now();
                let status = perform(&task, &agent)?;
                answers.push((status, 1e3 * sent.elapsed().as_secs_f64()));
                if status == 201 {
                    self.enrolled.lock().expect("no client panics").push(number);
                } else if status == 429 {
                    refused = Some((number, task));
                    thread::sleep(RETRY_PAUSE);
                }
            }
            Ok(answers)
        };
        let (mut times, mut megabytes) = (BTreeMap::<u16, Vec<f64>>::new(), Vec::new());
        thread::scope(|scope| {
            let clients: Vec<_> = (0..clients).map(|_| scope.spawn(client)).collect();
            for _ in 0..MEMORY_SAMPLES {
                thread::sleep(length / MEMORY_SAMPLES);
                megabytes.push(self.rig.server_megabytes()?);
            }
            for client in clients {
                for (status, time) in client.join().expect("no client panics")? {
                    times.entry(status).or_default().push(time);
                }
            }
            anyhow::Ok(())
        })?;
        let done: usize = times.iter().filter(|(status, _)| **status != 429).map(|(_, times)| times.len()).sum();
        let rate = done as f64 / start.elapsed().as_secs_f64();
        println!("{name}, {clients} clients, {seconds} s: {rate:.1} a second; the server's MB: {megabytes:.0?}");
        for (status, times) in &mut times {
            let [median, tail] = [0.5, 0.99].map(|share| quantile(times, share));
            println!("  {status}: {} times, median {median:.1} ms, 99% within {tail:.1} ms", times.len());
        }
        ensure!(times.keys().all(|status| [200, 201, 409, 429].contains(status)), "a request failed");
        Ok(rate)
    }

    fn next_task(&self) -> (u64, Task<'_>) {
        let number = self.issued.fetch_add(1, Relaxed);
        let probe = (number / 2) as usize % self.rig.images.len();
        let task = match number % 10 {
            turn @ (4 | 9) => Task::Enroll { subject: subject(number), template: newcomer(number), unique: turn == 9 },
            turn if turn % 2 == 0 => Task::Identify(&self.rig.templates[probe]),
            _ => Task::Identify(&self.rig.images[probe]),
        };
        (number, task)
    }

    fn direct(&self, task: &Task) -> Result<u16> {
        let (subject, template, unique) = match task {
            Task::Identify(bytes) => return self.rig.identify(bytes).map(|_| 200),
            Task::Enroll { subject, template, unique } => (subject, template, unique),
        };
        let mut enroller = self.rig.gallery.enroller(EnrollOptions::stated(Some(0), *unique, None)?);
        let enrolled = enroller.enroll([(subject.as_str(), &Rig::read(template)?[0])])?.remove(0)?;
        Ok(if enrolled.print_id().is_some() { 201 } else { 409 })
    }

    fn served(&self, task: &Task, client: &ureq::Agent) -> Result<u16> {
        let (target, body) = match task {
            Task::Identify(bytes) => ("identify".to_owned(), *bytes),
            Task::Enroll { subject, template, unique } => {
                (format!("enroll?subject={subject}&unique={unique}&min_quality=0"), &template[..])
            }
        };
        Ok(self.rig.post(client, &target, body)?.0)
    }
}

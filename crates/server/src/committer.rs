//! Enrolments that wait at the same time share a commit, and with it the wait for the disk.

use std::{
    mem,
    sync::{Arc, Mutex, PoisonError},
};

use ridgetree::{EnrollOptions, Enrolled, Enroller, Gallery, report::Reading};
use tokio::{sync::oneshot, task};

use crate::{
    log,
    problem::{Problem, Result},
};

type Outcomes = Vec<ridgetree::Result<Enrolled>>;

pub struct Committer {
    gallery: Arc<Gallery>,
    waiting: Arc<Mutex<Vec<Job>>>,
    turn: Arc<tokio::sync::Mutex<()>>,
}

struct Job {
    subject: String,
    reading: Arc<Reading>,
    options: EnrollOptions,
    reply: oneshot::Sender<Result<Outcomes>>,
}

impl Committer {
    pub fn new(gallery: Arc<Gallery>) -> Self {
        Self { gallery, waiting: Arc::default(), turn: Arc::default() }
    }

    /// What became of each print, once that is durable. Whoever gets the turn commits for all who wait.
    pub async fn enroll(&self, subject: String, reading: Arc<Reading>, options: EnrollOptions) -> Result<Outcomes> {
        let (reply, mut outcomes) = oneshot::channel();
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).push(Job { subject, reading, options, reply });
        let turn = tokio::select! {
            biased;
            outcomes = &mut outcomes => return outcomes.map_err(Problem::internal)?,
            turn = self.turn.clone().lock_owned() => turn,
        };
        let (gallery, waiting) = (self.gallery.clone(), self.waiting.clone());
        task::spawn_blocking(move || {
            let mut jobs = mem::take(&mut *waiting.lock().unwrap_or_else(PoisonError::into_inner));
            let mut enrollers = Vec::new();
            while let Some(options) = jobs.first().map(|job| job.options.clone()) {
                let alike = jobs.extract_if(.., |job| job.options == options).collect();
                commit(enrollers.push_mut(gallery.enroller(options)), alike);
            }
            // The index's upkeep can take seconds, and the next commit need not wait for it.
            drop(turn);
            if let Err(error) = enrollers.into_iter().try_for_each(Enroller::finish) {
                log(format_args!("the index is behind: {error}"));
            }
        });
        outcomes.await.map_err(Problem::internal)?
    }
}

fn commit(enroller: &mut Enroller, jobs: Vec<Job>) {
    let prints = jobs.iter().flat_map(|job| job.reading.prints.iter().map(|print| (job.subject.as_str(), print)));
    let mut outcomes = enroller.enroll(prints).map(Vec::into_iter).map_err(Problem::from);
    for job in jobs {
        let own = outcomes.as_mut().map(|outcomes| outcomes.take(job.reading.prints.len()).collect());
        let _ = job.reply.send(own.map_err(|problem| problem.clone()));
    }
}

//! The search for duplicates, in the background. The store has its progress and what it found; only whether this server
//! is at it is known here.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ridgetree::{DedupOptions, Gallery};

use crate::problem::{Problem, Result};

pub struct DedupJob {
    gallery: Arc<Gallery>,
    threads: usize,
    activity: Arc<Mutex<Activity>>,
}

#[derive(Clone)]
pub enum Activity {
    Idle,
    Running,
    /// Until its next commit, about a second away.
    Stopping,
    Failed(Problem),
}

fn lock(activity: &Mutex<Activity>) -> MutexGuard<'_, Activity> {
    activity.lock().unwrap_or_else(PoisonError::into_inner)
}

impl DedupJob {
    /// It takes half of the `threads`, so that searches go on beside it.
    pub fn new(gallery: Arc<Gallery>, threads: usize) -> Self {
        Self { gallery, threads: threads.div_ceil(2), activity: Arc::new(Mutex::new(Activity::Idle)) }
    }

    pub fn activity(&self) -> Activity {
        lock(&self.activity).clone()
    }

    /// Does nothing if it is running.
    pub fn start(&self, options: DedupOptions) -> Result<()> {
        let mut current = lock(&self.activity);
        match *current {
            Activity::Running => return Ok(()),
            Activity::Stopping => return Err(Problem::busy("the last search for duplicates is still stopping")),
            Activity::Idle | Activity::Failed(_) => {}
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build().map_err(Problem::internal)?;
        let (gallery, activity) = (self.gallery.clone(), self.activity.clone());
        *current = Activity::Running;
        let shared = activity.clone();
        let run = tokio::task::spawn_blocking(move || {
            pool.install(|| gallery.dedup_while(None, &options, |_, _| matches!(*lock(&shared), Activity::Running)))
        });
        tokio::spawn(async move {
            let ended = match run.await {
                Ok(Ok(_) | Err(ridgetree::Error::Stopped)) => Activity::Idle,
                Ok(Err(error)) => Activity::Failed(error.into()),
                Err(panic) => Activity::Failed(Problem::internal(panic)),
            };
            *lock(&activity) = ended;
        });
        Ok(())
    }

    pub fn stop(&self) {
        let mut activity = lock(&self.activity);
        if matches!(*activity, Activity::Running) {
            *activity = Activity::Stopping;
        }
    }
}

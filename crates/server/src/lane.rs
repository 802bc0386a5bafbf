//! Blocking work, a few at a time and in order of arrival.

use std::{sync::Arc, time::Duration};

use tokio::{sync::Semaphore, task, time};

use crate::problem::{Problem, Result};

pub struct Lane {
    turns: Arc<Semaphore>,
    patience: Duration,
}

impl Lane {
    pub fn new(width: usize, patience: Duration) -> Self {
        Self { turns: Arc::new(Semaphore::new(width)), patience }
    }

    /// Work that cannot start in time is refused, and none of it is done.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let Ok(Ok(turn)) = time::timeout(self.patience, self.turns.clone().acquire_owned()).await else {
            return Err(Problem::busy("the request waited too long for its turn"));
        };
        let done = task::spawn_blocking(move || {
            let _turn = turn;
            work()
        });
        done.await.map_err(Problem::internal)?
    }
}

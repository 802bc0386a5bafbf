//! Runs a job on many items at once and hands the results over in order, in groups, with bounded memory.

use std::{
    collections::VecDeque,
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;

/// When results are handed over: once `most` are ready, or after `wait`.
#[derive(Clone, Copy)]
pub struct Pace {
    pub most: usize,
    pub wait: Duration,
}

impl Pace {
    /// For results that are only printed: soon enough to look live.
    pub const LIVE: Self = Self { most: 256, wait: Duration::from_millis(100) };

    /// Rows that are printed together line up.
    pub const TABLE: Self = Self { most: 256, wait: Duration::from_millis(500) };
}

/// `deliver` runs on the calling thread while `work` goes on. With one thread, no other is started.
pub fn run<T, R: Send>(
    items: impl Iterator<Item = T> + Send,
    threads: usize,
    pace: Pace,
    work: impl Fn(T) -> R + Sync,
    mut deliver: impl FnMut(Vec<R>) -> Result<()>,
) -> Result<()> {
    if threads <= 1 {
        let mut results = items.map(work).fuse();
        loop {
            let start = Instant::now();
            let in_time = std::iter::from_fn(|| (start.elapsed() < pace.wait).then(|| results.next())?);
            match in_time.take(pace.most).collect::<Vec<R>>() {
                group if group.is_empty() && start.elapsed() < pace.wait => return Ok(()),
                group => deliver(group)?,
            }
        }
    }
    let (items, queue) = (Mutex::new(items.fuse().enumerate()), Queue::new(threads, pace));
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                let _shift = OnExit(|| queue.leave());
                let next = || lock(&items).next();
                while let Some((index, item)) = next() {
                    if !queue.put(index, work(item)) {
                        break;
                    }
                }
            });
        }
        let _delivery = OnExit(|| queue.close());
        std::iter::from_fn(|| queue.take()).try_for_each(deliver)
    })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs on a panic too, so that no thread waits for one that has died.
struct OnExit<F: Fn()>(F);

impl<F: Fn()> Drop for OnExit<F> {
    fn drop(&mut self) {
        self.0();
    }
}

struct Queue<R> {
    state: Mutex<State<R>>,
    has_group: Condvar,
    has_room: Condvar,
    pace: Pace,
}

struct State<R> {
    /// The results from item `first` on; the first `ready` of them have no gap.
    slots: VecDeque<Option<R>>,
    first: usize,
    ready: usize,
    workers: usize,
    closed: bool,
}

impl<R> Queue<R> {
    fn new(workers: usize, pace: Pace) -> Self {
        let state = State { slots: VecDeque::new(), first: 0, ready: 0, workers, closed: false };
        Self { state: Mutex::new(state), has_group: Condvar::new(), has_room: Condvar::new(), pace }
    }

    /// Waits while the result is over two groups ahead. Gives `false` once no more are wanted.
    fn put(&self, index: usize, result: R) -> bool {
        let too_far = |state: &mut State<R>| !state.closed && index >= state.first + 2 * self.pace.most;
        let mut state = self.has_room.wait_while(lock(&self.state), too_far).unwrap_or_else(PoisonError::into_inner);
        let (slot, was_ready) = (index - state.first, state.ready);
        if state.slots.len() <= slot {
            state.slots.resize_with(slot + 1, || None);
        }
        state.slots[slot] = Some(result);
        state.ready += state.slots.range(was_ready..).take_while(|slot| slot.is_some()).count();
        if was_ready < self.pace.most && state.ready >= self.pace.most {
            self.has_group.notify_one();
        }
        !state.closed
    }

    fn take(&self) -> Option<Vec<R>> {
        loop {
            let filling = |state: &mut State<R>| state.workers > 0 && state.ready < self.pace.most;
            let waited = self.has_group.wait_timeout_while(lock(&self.state), self.pace.wait, filling);
            let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let count = state.ready.min(self.pace.most);
            if count > 0 {
                (state.first, state.ready) = (state.first + count, state.ready - count);
                self.has_room.notify_all();
                return Some(state.slots.drain(..count).flatten().collect());
            } else if state.workers == 0 {
                return None;
            }
        }
    }

    fn leave(&self) {
        if thread::panicking() {
            self.close();
        }
        lock(&self.state).workers -= 1;
        self.has_group.notify_one();
    }

    fn close(&self) {
        lock(&self.state).closed = true;
        self.has_room.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    const PACE: Pace = Pace { most: 7, wait: Duration::from_millis(5) };

    #[test]
    fn results_come_in_order_and_work_stays_near_them() {
        for threads in [1, 4] {
            let (started, mut seen) = (AtomicUsize::new(0), Vec::new());
            let work = |item: usize| {
                started.fetch_add(1, Relaxed);
                thread::sleep(Duration::from_micros(if item.is_multiple_of(97) { 8_000 } else { 0 }));
                item
            };
            run(0..500, threads, PACE, work, |group| {
                assert!(group.len() <= PACE.most);
                seen.extend(group);
                assert!(started.load(Relaxed) <= seen.len() + 2 * PACE.most + threads);
                Ok(())
            })
            .unwrap();
            assert_eq!(seen, (0..500).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_failed_delivery_stops_endless_work() {
        for threads in [1, 3] {
            assert!(run(0u64.., threads, PACE, |item| item, |_| anyhow::bail!("full")).is_err());
        }
    }

    #[test]
    fn a_panic_is_passed_on_and_hangs_nothing() {
        let outcome = std::panic::catch_unwind(|| run(0u64.., 3, PACE, |item| assert_ne!(item, 40), |_| Ok(())));
        assert!(outcome.is_err());
    }
}

//! Shares independent pieces of work between the cores.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::limits::{MAX_THREADS, from_one_to};

/// Multiplications below which a second thread costs more than it saves.
const WORK_PER_THREAD: usize = 500_000;

/// Entries below which a second thread does not help with reading or copying them.
const ENTRIES_PER_THREAD: usize = 1 << 15;
/// Fruitless looks for work, some milliseconds in all, before a thread gives up. It may have begun to look while it
/// waited in the middle of a piece, which it must go back to.
const PATIENCE: usize = 4000;

thread_local! {
    /// Set inside a piece of shared work: the other threads are busy with pieces of their own.
    static SHARING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with this many threads. Outside such a call the library uses all cores.
///
/// ```
/// # use transformer_steps::{prelude::*, with_threads};
/// let x = random_matrix(4, 3, 0)?;
/// let alpha = with_threads(1, || attention_weights(&x, &x))??;
/// assert_eq!(alpha, attention_weights(&x, &x)?);
/// # Ok::<(), Error>(())
/// ```
pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> Result<T> {
    from_one_to("the number of threads", threads, MAX_THREADS)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|cause| Error::Setting(format!("cannot start {threads} threads: {cause}")))?;
    Ok(pool.install(work))
}

/// Runs `work` on one of the pool's threads, and keeps the others awake, so that handing over a piece takes no system
/// call. Waking a thread can take longer than one of a token's products.
pub(crate) fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let working = &AtomicBool::new(true);
    rayon::scope(|scope| {
        let worker = rayon::current_thread_index();
        for _ in 1..available() {
            scope.spawn(move |_| {
                let mut idle = 0;
                while idle < PATIENCE && working.load(Relaxed) && rayon::current_thread_index() != worker {
                    idle = if rayon::yield_now() == Some(rayon::Yield::Executed) { 0 } else { idle + 1 };
                    std::thread::yield_now();
                }
            });
        }
        let result = work();
        working.store(false, Relaxed);
        result
    })
}

pub(crate) fn available() -> usize {
    if SHARING.get() { 1 } else { rayon::current_num_threads() }
}

pub(super) fn worth_using(multiplications: usize) -> usize {
    match multiplications / WORK_PER_THREAD {
        0 | 1 => 1,
        threads => threads.min(available()),
    }
}

/// `f` of every item, in order. `multiplications` is a rough size of the whole job.
pub(crate) fn map<I: Send, T: Send>(items: Vec<I>, multiplications: usize, f: impl Fn(I) -> T + Sync) -> Vec<T> {
    if items.len() < 2 || worth_using(multiplications) < 2 {
        return items.into_iter().map(f).collect();
    }
    let alone = |item| {
        let before = SHARING.replace(true);
        let result = f(item);
        SHARING.set(before);
        result
    };
    items.into_par_iter().map(alone).collect()
}

/// The length of each thread's part of so many entries, in whole `unit`s; or None if one thread should take them all.
#[inline]
pub(super) fn part_of(entries: usize, unit: usize) -> Option<usize> {
    let threads = if entries < 2 * ENTRIES_PER_THREAD { 1 } else { available().min(entries / ENTRIES_PER_THREAD) };
    (threads > 1).then(|| entries.div_ceil(threads).next_multiple_of(unit))
}

pub(super) fn all(numbers: &[f32], part: usize, is_fine: &(dyn Fn(&[f32]) -> bool + Sync)) -> bool {
    numbers.par_chunks(part).all(is_fine)
}

/// Calls `change` with each column of `x`, which lies column by column.
pub(super) fn each_column(x: &mut [f32], rows: usize, change: &(dyn Fn(&mut [f32]) + Sync)) {
    match part_of(x.len(), rows) {
        Some(part) => x.par_chunks_mut(part).for_each(|x| x.chunks_exact_mut(rows).for_each(change)),
        None => x.chunks_exact_mut(rows).for_each(change),
    }
}

pub(super) fn copied(numbers: &[f32]) -> Vec<f32> {
    match part_of(numbers.len(), 1) {
        Some(_) => numbers.par_iter().with_min_len(ENTRIES_PER_THREAD).copied().collect(),
        None => numbers.to_vec(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{add_to_columns, check, owned, random_matrix};

    #[test]
    fn a_large_matrix_is_copied_added_to_and_checked_to_its_last_entry() {
        let (x, b) = (owned(&random_matrix(301, 401, 1).unwrap()), random_matrix(301, 1, 2).unwrap());
        let mut sum = with_threads(3, || add_to_columns(owned(&x), &b)).unwrap().unwrap();
        assert_eq!(sum, x + b);
        sum[[300, 400]] = f32::NAN;
        let checked = with_threads(3, || check::finite("adding", "the sum", &sum)).unwrap();
        assert!(matches!(checked, Err(Error::NotFinite { row: 300, column: 400, .. })));
    }

    #[test]
    fn several_callers_can_keep_one_pool_awake() {
        let squares = |n: usize| in_pool(|| map((0..n).collect(), usize::MAX, |i| i * i).iter().sum::<usize>());
        let sums: Vec<usize> = with_threads(3, || (1..=5).into_par_iter().map(squares).collect()).unwrap();
        assert_eq!(sums, [0, 1, 5, 14, 30]);
    }
}

//! Shares independent pieces of work between the cores.

use std::cell::Cell;

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::limits::{MAX_THREADS, from_one_to};

/// Multiplications below which a second thread costs more than it saves.
const WORK_PER_THREAD: usize = 500_000;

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

/// Runs `work` on one of the pool's threads, from where handing over a piece takes no system call.
pub(crate) fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| work())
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

//! Shares independent pieces of work between the cores.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock, Mutex};

use super::team::{MOST_PIECES, Team};
use crate::error::{Error, Result};
use crate::limits::{MAX_THREADS, from_one_to};

/// Multiplications in the smallest piece that is worth handing to another thread.
const WORK_PER_PIECE: usize = 400_000;
/// Reading, copying or changing an entry takes as long as so many multiplications.
pub(super) const ENTRY: usize = 16;
/// With more pieces than threads, one that falls behind leaves its last ones to the others.
const PIECES_PER_THREAD: usize = 4;

#[derive(Clone)]
enum Threads {
    AllCores,
    Chosen(Arc<Team>),
    /// Inside a piece of shared work: the others are busy with pieces of their own.
    Alone,
}

thread_local! {
    static THREADS: RefCell<Threads> = const { RefCell::new(Threads::AllCores) };
}

/// Puts back, when it is dropped, the threads that there were before.
struct Using(Threads);

impl Drop for Using {
    fn drop(&mut self) {
        THREADS.set(self.0.clone());
    }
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
pub fn with_threads<T>(threads: usize, work: impl FnOnce() -> T) -> Result<T> {
    from_one_to("the number of threads", threads, MAX_THREADS)?;
    let team = Team::of(threads).map_err(|cause| Error::Setting(format!("cannot start {threads} threads: {cause}")))?;
    let _using = Using(THREADS.replace(Threads::Chosen(Arc::new(team))));
    Ok(work())
}

fn team() -> Option<Arc<Team>> {
    static ALL_CORES: LazyLock<Option<Arc<Team>>> = LazyLock::new(|| {
        Team::of(std::thread::available_parallelism().ok()?.get().min(MAX_THREADS)).ok().map(Arc::new)
    });
    // A browser has one thread. Known when compiling, that leaves all sharing out of the book's download.
    if cfg!(target_family = "wasm") {
        return None;
    }
    THREADS.with_borrow(|threads| match threads {
        Threads::AllCores => ALL_CORES.clone(),
        Threads::Chosen(team) => Some(team.clone()),
        Threads::Alone => None,
    })
}

pub(crate) fn available() -> usize {
    team().map_or(1, |team| team.size)
}

/// Into how many pieces a job of so many multiplications is best cut.
#[inline]
pub(super) fn pieces(multiplications: usize) -> usize {
    let most = multiplications / WORK_PER_PIECE;
    match if most < 2 { 1 } else { available() } {
        1 => 1,
        threads if most < threads => most.min(MOST_PIECES),
        threads => ((most / threads).min(PIECES_PER_THREAD) * threads).min(MOST_PIECES),
    }
}

/// Calls `work` with each number below `count`.
fn share(count: usize, work: &(dyn Fn(usize) + Sync)) {
    let (Some(team), pieces @ 2..) = (team().filter(|team| team.size > 1), count.min(MOST_PIECES)) else {
        return (0..count).for_each(work);
    };
    team.share(pieces, &|piece| {
        let _using = Using(THREADS.replace(Threads::Alone));
        (piece * count / pieces..(piece + 1) * count / pieces).for_each(work);
    });
}

/// `f` of every item, in order. `multiplications` is a rough size of the whole job.
pub(crate) fn map<I: Send, T: Send>(items: Vec<I>, multiplications: usize, f: impl Fn(I) -> T + Sync) -> Vec<T> {
    if items.len() < 2 || pieces(multiplications) < 2 {
        return items.into_iter().map(f).collect();
    }
    let places: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    share(places.len(), &|index| {
        let (item, result) = &mut *places[index].lock().expect("only this piece uses it");
        *result = item.take().map(&f);
    });
    places.into_iter().filter_map(|place| place.into_inner().ok()?.1).collect()
}

pub(super) type Change<'a, T> = &'a (dyn Fn(usize, &mut [T]) + Sync);

/// Calls `change` with parts of `x`, each of whole `unit`s, and with the place where each starts. Working on one entry
/// takes as long as `cost` multiplications.
#[inline]
pub(super) fn each_part<T: Send>(x: &mut [T], unit: usize, cost: usize, change: Change<T>) {
    let pieces @ 2.. = pieces(x.len().saturating_mul(cost)) else { return change(0, x) };
    let length = x.len().div_ceil(pieces).next_multiple_of(unit);
    map(x.chunks_mut(length).enumerate().collect(), usize::MAX, |(index, part)| change(index * length, part));
}

#[inline]
pub(super) fn all(numbers: &[f32], is_fine: &(dyn Fn(&[f32]) -> bool + Sync)) -> bool {
    let pieces @ 2.. = pieces(numbers.len() * ENTRY / 2) else { return is_fine(numbers) };
    !map(numbers.chunks(numbers.len().div_ceil(pieces)).collect(), usize::MAX, is_fine).contains(&false)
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
    fn several_callers_each_get_their_own_results_from_one_team() {
        let sums =
            |caller: usize| (0..300).map(|n| map((0..n).collect(), usize::MAX, |i| i * caller).iter().sum()).collect();
        let all: [Vec<usize>; 4] = std::thread::scope(|scope| {
            [1, 2, 3, 4].map(|n| scope.spawn(move || sums(n))).map(|one| one.join().unwrap())
        });
        for (caller, sums) in (1..).zip(all) {
            assert!((0..).zip(sums).all(|(n, sum): (usize, _)| sum == caller * n * n.saturating_sub(1) / 2));
        }
    }

    #[test]
    fn a_sleeping_helper_is_woken_and_so_is_the_caller_who_waits_for_it() {
        let (both, caller) = (std::sync::Barrier::new(2), std::thread::current().id());
        let nap = || std::thread::sleep(std::time::Duration::from_millis(20));
        let piece = |n: usize| {
            both.wait();
            (std::thread::current().id() != caller).then(nap);
            (n, available())
        };
        let after_a_nap = || (nap(), map(vec![7, 8], usize::MAX, piece)).1;
        assert_eq!(with_threads(2, after_a_nap).unwrap(), [(7, 1), (8, 1)]);
    }

    #[test]
    fn a_panic_reaches_the_caller_and_the_team_goes_on() {
        let work = || {
            let panic = std::panic::catch_unwind(|| map((0..9).collect(), usize::MAX, |i| assert!(i != 5, "five")));
            (panic.unwrap_err().downcast_ref::<&str>().copied(), available(), map(vec![1, 2, 3], usize::MAX, |i| -i))
        };
        assert_eq!(with_threads(3, work).unwrap(), (Some("five"), 3, vec![-1, -2, -3]));
    }
}

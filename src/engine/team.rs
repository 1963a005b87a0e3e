//! A caller and its helper threads, which do the pieces of one job at a time.
//!
//! A token takes hundreds of jobs of some microseconds each, on a laptop whose browser wants a core too. So the caller
//! works as well, and takes every piece that no helper has begun: a helper that the system has put aside is not waited for.
//! One that was put aside in the middle of a piece stays out of short jobs for a while.
#![allow(unsafe_code)]

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

pub(super) const MOST_PIECES: usize = u64::BITS as usize;
/// A waiting thread spins for the first, and then offers its core to others. After the second it sleeps, and waking it
/// takes longer than one of a token's products.
const PATIENCE: [Duration; 2] = [Duration::from_micros(20), Duration::from_micros(400)];
/// A helper that holds up a short job for this long has lost its core to another program.
const LATE: Duration = Duration::from_millis(1);
const NAP: Duration = Duration::from_millis(2);
const LONGEST_REST: Duration = Duration::from_secs(1);

type Work<'a> = &'a (dyn Fn(usize) + Sync);

/// Its helpers end when it is dropped.
pub(super) struct Team {
    pub size: usize,
    board: Arc<Board>,
}

/// What the threads know of the job.
#[derive(Default)]
struct Board {
    is_in_use: AtomicBool,
    is_closed: AtomicBool,
    jobs: AtomicUsize,
    work: AtomicPtr<Work<'static>>,
    pieces: AtomicUsize,
    /// A bit for each piece that nobody has begun.
    free: AtomicU64,
    unfinished: AtomicUsize,
    /// The thread that was the last to finish a piece, and a helper that has kept the caller waiting.
    last: AtomicUsize,
    late: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    new_job: Bell,
    finished: Bell,
}

impl Team {
    pub(super) fn of(size: usize) -> std::io::Result<Self> {
        let team = Self { size, board: Arc::default() };
        for helper in 1..size {
            let board = team.board.clone();
            std::thread::Builder::new().spawn(move || board.help(helper, size))?;
        }
        Ok(team)
    }

    /// Calls `work` with each number below `pieces`. While the team is busy for another caller, this one works alone.
    pub(super) fn share(&self, pieces: usize, work: Work) {
        let board = &*self.board;
        assert!((1..=MOST_PIECES).contains(&pieces));
        if board.is_in_use.swap(true, SeqCst) {
            return (0..pieces).for_each(work);
        }
        board.work.store((&raw const work).cast_mut().cast(), SeqCst);
        board.pieces.store(pieces, SeqCst);
        board.unfinished.store(pieces, SeqCst);
        board.free.store(u64::MAX >> (MOST_PIECES - pieces), SeqCst);
        board.jobs.fetch_add(1, SeqCst);
        board.new_job.ring();
        let began = Instant::now();
        while board.do_a_piece(0, 0) {}
        let worked = began.elapsed();
        board.finished.wait_for(|| board.unfinished.load(SeqCst) == 0);
        if began.elapsed() > 4 * worked + LATE {
            board.late.store(board.last.load(SeqCst), SeqCst);
        }
        let panic = board.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        board.is_in_use.store(false, SeqCst);
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        self.board.is_closed.store(true, SeqCst);
        self.board.new_job.ring();
    }
}

impl Board {
    fn help(&self, helper: usize, size: usize) {
        let (mut seen, mut rest, mut rested) = (0, NAP, Instant::now());
        while !self.is_closed.load(SeqCst) {
            self.new_job.wait_for(|| self.jobs.load(SeqCst) != seen || self.is_closed.load(SeqCst));
            if self.late.load(SeqCst) == helper && self.late.swap(0, SeqCst) > 0 {
                // Once may be chance. Again so soon, and the other program is still there.
                rest = if rested.elapsed() < 50 * NAP { LONGEST_REST.min(4 * rest) } else { NAP };
                self.rest(helper, size, rest);
                rested = Instant::now();
            }
            seen = self.jobs.load(SeqCst);
            self.join_in(helper, size);
        }
    }

    /// Joins only those jobs that outlast a nap, such as a batch of training. They gain even from half a core.
    fn rest(&self, helper: usize, size: usize, time: Duration) {
        let began = Instant::now();
        while began.elapsed() < time {
            let job = self.jobs.load(SeqCst);
            std::thread::sleep(NAP);
            if self.jobs.load(SeqCst) == job {
                self.join_in(helper, size);
            }
        }
    }

    fn join_in(&self, helper: usize, size: usize) {
        while self.do_a_piece(helper, self.pieces.load(SeqCst) * helper / size) {}
    }

    /// The first that is free from `home` on, so that a thread goes through memory in order. False if there is none.
    fn do_a_piece(&self, thread: usize, home: usize) -> bool {
        let next = |free: u64| (free.rotate_right(home as u32).trailing_zeros() as usize + home) % MOST_PIECES;
        let taken = self.free.fetch_update(SeqCst, SeqCst, |free| (free > 0).then(|| free ^ 1 << next(free)));
        let Ok(piece) = taken.map(next) else { return false };
        // SAFETY: this thread has taken a piece, and the job's caller stays in `share` until it is counted as finished.
        let outcome = catch_unwind(AssertUnwindSafe(|| unsafe { (*self.work.load(SeqCst))(piece) }));
        if let Err(panic) = outcome {
            *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
        }
        self.last.store(thread, SeqCst);
        if self.unfinished.fetch_sub(1, SeqCst) == 1 {
            self.finished.ring();
        }
        true
    }
}

/// Wakes those who wait for something, and takes no system call while they are all awake.
#[derive(Default)]
struct Bell {
    sleepers: AtomicUsize,
    lock: Mutex<()>,
    bell: Condvar,
}

impl Bell {
    fn wait_for(&self, has_happened: impl Fn() -> bool) {
        let began = Instant::now();
        while !has_happened() {
            match began.elapsed() {
                waited if waited < PATIENCE[0] => std::hint::spin_loop(),
                waited if waited < PATIENCE[1] => std::thread::yield_now(),
                _ => self.sleep_until(&has_happened),
            }
        }
    }

    fn sleep_until(&self, has_happened: impl Fn() -> bool) {
        self.sleepers.fetch_add(1, SeqCst);
        drop(self.bell.wait_while(self.lock.lock().unwrap_or_else(PoisonError::into_inner), |()| !has_happened()));
        self.sleepers.fetch_sub(1, SeqCst);
    }

    fn ring(&self) {
        if self.sleepers.load(SeqCst) > 0 {
            drop(self.lock.lock());
            self.bell.notify_all();
        }
    }
}

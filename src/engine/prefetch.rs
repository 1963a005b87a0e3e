//! Asking for memory before it is needed, so that the arithmetic does not wait for it.

/// One core reads this many stretches of memory side by side half as fast again as it reads one.
const STREAMS: usize = 8;
/// Numbers in a line of the cache.
pub(super) const LINE: usize = 16;

/// Memory that is needed next, and is fetched a little at a time while the arithmetic runs.
pub(super) struct Ahead {
    run: *const f32,
    length: usize,
    apart: isize,
    done: usize,
    /// Fetches in all, those still to come, and the tiles' calls that they are spread over.
    fetches: usize,
    left: usize,
    calls: usize,
    owed: usize,
}

impl Ahead {
    /// `runs` runs of `length` numbers, which start `apart`, to be fetched in so many `calls`. A tile calls once for every
    /// [`LINE`] terms.
    #[inline(always)]
    pub(super) fn new(run: *const f32, length: usize, apart: isize, runs: usize, calls: usize) -> Self {
        let fetches = runs.div_ceil(STREAMS) * length.div_ceil(LINE);
        Self { run, length, apart, done: 0, fetches, left: fetches, calls, owed: 0 }
    }

    #[inline(always)]
    pub(super) fn fetch(&mut self) {
        self.owed += self.fetches;
        while self.left > 0 && self.owed >= self.calls {
            for stream in 0..STREAMS as isize {
                prefetch::<false>(self.run.wrapping_offset(stream * self.apart).wrapping_add(self.done));
            }
            (self.done, self.left, self.owed) = (self.done + LINE, self.left - 1, self.owed - self.calls);
            if self.done >= self.length {
                (self.run, self.done) = (self.run.wrapping_offset(STREAMS as isize * self.apart), 0);
            }
        }
    }
}

/// Asks for a line of memory that will be read soon. Any address will do: nothing is read from it here.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn prefetch<const NEAR: bool>(_address: *const f32) {
    // SAFETY: every x86-64 has the instruction, and it cannot fault.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if NEAR { _mm_prefetch::<_MM_HINT_T0>(_address.cast()) } else { _mm_prefetch::<_MM_HINT_T1>(_address.cast()) }
    }
}

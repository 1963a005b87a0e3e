//! A matrix of bfloat16 numbers in 12 bits each, with no bit lost. Writing a token reads every weight once and does
//! little with it, so memory sets the speed.
//!
//! Such a number has a sign, 8 bits of exponent and 7 more. Nearly all of one matrix's exponents lie among 16 neighbours,
//! and so need 4 bits. The others, the strays, are listed apart.
#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "plain counted loops are what the compiler unrolls")]

use std::ops::Range;

use ndarray::ArrayView2;

use super::matrix::{Matrix, entries_mut, zeros};
use super::prefetch::prefetch;
use super::simd::{Instructions, Kernel};
use super::slices::all;
use super::vector::Vector;

/// Terms in a step. Three of them carry the fourth in their spare bits.
pub(super) const STEP: usize = 4;
/// How many words of each plane are asked for before they are needed.
const LEAD: usize = 512;
/// The 12 bits of both numbers in a word.
const KEPT: u32 = 0x87ff_87ff;

/// The strips whose steps lie in turn, for registers of so many numbers. Each addition to a sum waits for the last, and
/// one narrow strip has too few sums to keep the processor busy meanwhile.
pub(super) const fn group(wide: usize) -> usize {
    if wide < 4 { 4 } else { 16 / wide }
}

/// The place among all steps of one step of a strip, where each strip has so many `steps`.
fn place_of(strip: usize, step: usize, steps: usize, wide: usize) -> usize {
    (strip / group(wide) * steps + step) * group(wide) + strip % group(wide)
}

/// The rows are cut into strips, two registers tall, so that a column of a strip is one register of pairs. A step packs
/// four such columns into three registers, one for each of three planes, which are read side by side.
#[derive(Clone)]
pub(super) struct Packed {
    words: Vec<u32>,
    /// The words before the first that starts a line of the cache, and those from one plane to the next.
    start: usize,
    plane: usize,
    /// The lowest of the 16 exponents, in both halves of a word.
    lowest: u32,
    /// In order, and then one that no step reaches.
    strays: Vec<Stray>,
    pub dim: (usize, usize),
    pub instructions: Instructions,
}

/// A pair that did not fit, and its place among a step's four registers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stray {
    step: u32,
    place: u32,
    pair: u32,
}

/// The first of the 16 neighbouring exponents that most of a sample have.
fn commonest_exponents(numbers: &[f32]) -> u32 {
    let mut counts = [0; 256];
    numbers.iter().step_by(61).for_each(|number| counts[(number.to_bits() >> 23 & 255) as usize] += 1);
    (0..).zip(counts.windows(16)).max_by_key(|(_, counts)| counts.iter().sum::<u32>()).map_or(0, |(first, _)| first)
}

impl Packed {
    /// None if `a` is not bfloat16, does not lie row by row, cannot be dealt evenly, or has too many strays to gain.
    pub(super) fn of(a: &ArrayView2<f32>, instructions: Instructions) -> Option<Self> {
        let (dim @ (m, k), wide) = (a.dim(), instructions.wide());
        let is_exact = |numbers: &&[f32]| numbers.chunks(1024).all(|some| all(some, |x| x.to_bits() << 16 == 0));
        let numbers = a.as_slice().filter(|_| k > 0 && k % STEP == 0).filter(is_exact)?;
        // The gap keeps the planes from competing for the same places in the cache.
        let (strips, steps, gap) = (m.div_ceil(2 * wide).next_multiple_of(group(wide)), k / STEP, 128);
        let plane = (strips * steps * wide).next_multiple_of(1024) + gap;
        let (mut words, mut strays) = (vec![0; 3 * plane], Vec::new());
        let (start, lowest) = (words.as_ptr().align_offset(64).min(gap), commonest_exponents(numbers) * 0x0080_0080);
        let padding = vec![f32::from_bits(lowest << 16); k];
        for (strip, lane) in (0..strips).flat_map(|strip| (0..wide).map(move |lane| (strip, lane))) {
            let row = |half: usize| {
                numbers.chunks(k).nth((2 * strip + half) * wide + lane).unwrap_or(&padding).as_chunks::<STEP>().0
            };
            for (step, (upper, lower)) in
                (place_of(strip, 0, steps, wide)..).step_by(group(wide)).zip(row(0).iter().zip(row(1)))
            {
                let mut codes = [0; STEP];
                for term in 0..STEP {
                    let pair = upper[term].to_bits() | lower[term].to_bits() >> 16;
                    codes[term] = pair.wrapping_sub(lowest) & KEPT;
                    if codes[term].wrapping_add(lowest) != pair {
                        strays.push(Stray { step: step as u32, place: (term * wide + lane) as u32, pair });
                    }
                }
                let ([a, b, c, d], first) = (codes, start + step * wide + lane);
                // The spare bits also cancel what the others add to the fourth term, which then needs only one mask.
                let d = d ^ a >> 11 ^ b >> 7 ^ c >> 3 ^ c << 1;
                words[first] = a | (d & 0x000f_000f) << 11;
                words[first + plane] = b | (d & 0x00f0_00f0) << 7;
                words[first + 2 * plane] = c | (d & 0x0700_0700) << 3 | (d & 0x8000_8000) >> 1;
            }
            if strays.len() > 64 + numbers.len() / 16 {
                return None;
            }
        }
        strays.push(Stray { step: u32::MAX, place: 0, pair: 0 });
        strays.sort_unstable();
        Some(Self { words, start, plane, lowest, strays, dim, instructions })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.strays[..])
    }

    /// It starts at entry (i, l), where a strip and a step begin.
    #[inline(always)]
    pub(super) fn reader(&self, i: usize, l: usize) -> Reader {
        let wide = self.instructions.wide();
        let step = place_of(i / (2 * wide), l / STEP, self.dim.1 / STEP, wide);
        Reader {
            word: self.words.as_ptr().wrapping_add(self.start + step * wide),
            plane: self.plane,
            lowest: self.lowest,
            step: step as u32,
            stray: &raw const self.strays[self.strays.partition_point(|stray| (stray.step as usize) < step)],
        }
    }

    /// These rows, widened.
    pub(super) fn rows(&self, rows: Range<usize>) -> Matrix {
        assert!(rows.end <= self.dim.0);
        let mut wide = zeros(rows.len(), self.dim.1);
        // SAFETY: the rows are there, and the strips were made for these instructions.
        unsafe { self.instructions.run(Rows { a: self, rows, wide: entries_mut(&mut wide) }) };
        wide
    }
}

/// Unpacks one step after another.
pub(super) struct Reader {
    /// Where the step's first register lies.
    word: *const u32,
    plane: usize,
    lowest: u32,
    step: u32,
    stray: *const Stray,
}

impl Reader {
    /// # Safety
    /// The matrix is still there, has another step, and was packed for `V`.
    #[inline(always)]
    pub(super) unsafe fn next<V: Vector>(&mut self) -> [V; STEP] {
        unsafe { self.next_and_on(group(V::WIDE)) }
    }

    /// The same, going on by so many steps as they lie: by 1 for the next strip of the group.
    #[inline(always)]
    pub(super) unsafe fn next_and_on<V: Vector>(&mut self, steps: usize) -> [V; STEP] {
        unsafe {
            let (now, lowest) = (self.word, V::splat(f32::from_bits(self.lowest)));
            let (a, b, c) = (read::<V>(now), read::<V>(now.add(self.plane)), read::<V>(now.add(2 * self.plane)));
            let mut pairs = [a, b, c, a.right(11).xor(b.right(7)).xor(c.right(3)).xor(c.left(1))];
            for term in 0..STEP {
                pairs[term] = pairs[term].and(KEPT).add_bits(lowest);
            }
            if (*self.stray).step <= self.step {
                rarely();
                // Only this copy need leave the registers.
                let mut mended = pairs;
                while let Stray { step, place, pair } = *self.stray
                    && step <= self.step
                {
                    if step == self.step {
                        mended.as_mut_ptr().cast::<u32>().add(place as usize).write(pair);
                    }
                    self.stray = self.stray.add(1);
                }
                pairs = mended;
            }
            (self.word, self.step) = (now.wrapping_add(steps * V::WIDE), self.step + steps as u32);
            pairs
        }
    }
}

#[cold]
fn rarely() {}

#[inline(always)]
unsafe fn read<V: Vector>(word: *const u32) -> V {
    prefetch::<true>(word.wrapping_add(LEAD).cast());
    unsafe { word.cast::<V>().read_unaligned() }
}

struct Rows<'a> {
    a: &'a Packed,
    rows: Range<usize>,
    wide: &'a mut [f32],
}

impl Kernel for Rows<'_> {
    #[inline(always)]
    unsafe fn run<V: Vector>(self) {
        let (Self { a, rows, wide }, tall) = (self, 2 * V::WIDE);
        for top in (rows.start / tall * tall..rows.end).step_by(tall) {
            let (mut reader, wanted) = (a.reader(top, 0), rows.start.max(top)..rows.end.min(top + tall));
            for l in (0..a.dim.1).step_by(STEP) {
                for (l, pairs) in (l..).zip(unsafe { reader.next::<V>() }) {
                    let halves = unsafe { pairs.halves() };
                    let column = unsafe { std::slice::from_raw_parts(halves.as_ptr().cast(), tall) };
                    wide[l * rows.len() + wanted.start - rows.start..][..wanted.len()]
                        .copy_from_slice(&column[wanted.start - top..wanted.end - top]);
                }
            }
        }
    }
}

//! The loop over heads. K, V and Q arrive whole: a band of rows for each head, and a span of columns
//! for each sentence of the batch. The formula sees one band of one span at a time.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{ArrayView2, Axis, CowArray, Ix2};

use super::cache::KeysAndValues;
use super::head::{AttentionKind, Head};
use super::matrix::{Matrix, View, by_columns, change_columns, columns, columns_mut, zeros};
use super::pass::{BackwardPass, Pass};
use super::relative::RelativePositions;
use super::spans::Spans;
use super::{check, slices, threads};
use crate::error::Result;

/// Where one head's scores stand in the model and in the sentence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    head: usize,
    first_query: usize,
    relative: Option<Arc<RelativePositions>>,
}

impl Place {
    /// The position of the query in column 0: past 0 when earlier tokens are in the cache.
    pub(crate) fn first_query(&self) -> usize {
        self.first_query
    }

    /// Adds the model's relative positions, if it has them.
    pub(crate) fn add_position_bias(&self, scores: &mut Matrix) -> Result<()> {
        self.relative.as_ref().map_or(Ok(()), |relative| relative.add_to(scores, self.head, self.first_query))
    }
}

/// How one layer's matrices were cut up.
#[derive(Clone, Debug)]
pub(crate) struct Bands {
    count: usize,
    /// Where K has fewer rows than Q, neighbouring heads share their keys and values.
    key_heads: usize,
    keys: Spans,
    queries: Spans,
    first: Place,
}

/// The rows that belong to one of `heads` heads.
pub(crate) fn band(rows: usize, head: usize, heads: usize) -> Range<usize> {
    head * rows / heads..(head + 1) * rows / heads
}

/// One of `bands` bands of a matrix's rows, in some of its columns.
pub(crate) struct Piece {
    band: usize,
    bands: usize,
    columns: Range<usize>,
    /// So many of the matrix's first columns come before those.
    shared: usize,
}

impl Piece {
    pub(crate) fn of<'a>(&self, matrix: &'a Matrix) -> ArrayView2<'a, f32> {
        let rows = band(matrix.nrows(), self.band, self.bands);
        matrix.slice_axis(Axis(0), rows.into()).slice_axis_move(Axis(1), self.columns.clone().into())
    }

    /// The same after the shared columns.
    fn all_of<'a>(&self, matrix: &'a Matrix) -> CowArray<'a, f32, Ix2> {
        if self.shared == 0 {
            return self.of(matrix).into();
        }
        let rows = band(matrix.nrows(), self.band, self.bands);
        let (mut all, whole) = (zeros(rows.len(), self.shared + self.columns.len()), by_columns(matrix));
        let wanted = columns(&whole).take(self.shared).chain(columns(&whole).skip(self.columns.start));
        columns_mut(&mut all).zip(wanted).for_each(|(part, whole)| part.copy_from_slice(&whole[rows.clone()]));
        all.into()
    }

    /// The same columns, with all of their rows.
    pub(crate) fn tokens_of<'a>(&self, matrix: &'a Matrix) -> ArrayView2<'a, f32> {
        matrix.slice_axis(Axis(1), self.columns.clone().into())
    }

    /// Changes this piece of `matrix`, a column at a time, by that column of `part`.
    fn update(&self, matrix: &mut Matrix, part: &Matrix, change: impl Fn(&mut [f32], &[f32])) {
        let rows = band(matrix.nrows(), self.band, self.bands);
        assert_eq!(part.dim(), (rows.len(), self.shared + self.columns.len()));
        let part = by_columns(part);
        for (skipped, first, count) in [(0, 0, self.shared), (self.columns.start, self.shared, self.columns.len())] {
            for (whole, part) in columns_mut(matrix).skip(skipped).zip(columns(&part).skip(first).take(count)) {
                change(&mut whole[rows.clone()], part);
            }
        }
    }
}

impl Bands {
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// The positions of the keys, and those of the queries.
    pub(crate) fn positions(&self) -> [Vec<usize>; 2] {
        [&self.keys, &self.queries].map(|spans| spans.positions(self.first.first_query))
    }

    /// One head's piece of K and V, its piece of Q and C, and its place.
    pub(crate) fn pieces(&self, sentence: usize, head: usize) -> (Piece, Piece, Place) {
        let (key_head, shared) = (head * self.key_heads / self.count, self.keys.shared_by(sentence));
        let keys = Piece { band: key_head, bands: self.key_heads, columns: self.keys[sentence].clone(), shared };
        let queries = Piece { band: head, bands: self.count, columns: self.queries[sentence].clone(), shared: 0 };
        (keys, queries, Place { head, first_query: self.first.first_query + shared, ..self.first.clone() })
    }

    pub(crate) fn rows_of_c(&self, v: &Matrix) -> usize {
        v.nrows() / self.key_heads * self.count
    }

    /// The first sentence's heads, then the second's.
    fn all(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.keys.len() * self.count).map(|index| (index / self.count, index % self.count))
    }
}

/// K, V and Q, ready to be taken one head at a time.
pub(crate) struct Split<'a> {
    pub(crate) bands: Bands,
    whole: [&'a Matrix; 3],
    /// Each sentence's keys and values so far, the new ones included.
    cached: Option<Vec<KeysAndValues>>,
    is_off: Vec<bool>,
}

impl Pass {
    /// Splits K, V and Q among `count` heads. With a cache, the new keys and values join it first.
    pub(crate) fn split<'a>(
        &mut self,
        count: usize,
        key_heads: usize,
        whole @ [k, v, q]: [&'a Matrix; 3],
    ) -> Result<Split<'a>> {
        let (keys, queries) = self.spans(k.ncols(), q.ncols())?;
        let (kind, block) = (self.kind, self.block);
        let cache = self.cache.as_mut();
        let cached = cache.map(|cache| cache.append((kind, block), [k, v], key_heads, &keys)).transpose()?;
        let is_off = (0..count).map(|head| self.heads_off.contains(&Head::new(kind, block, head))).collect();
        let relative = self.relative.clone().filter(|_| kind != AttentionKind::Cross);
        let first = Place { head: 0, first_query: self.decoded, relative };
        let bands = Bands { count, key_heads, keys, queries, first };
        Ok(Split { bands, whole, cached, is_off })
    }
}

impl Split<'_> {
    /// Runs `attend` for each head of each sentence. Returns every alpha, and every head's context vectors.
    pub(crate) fn each_head(
        &self,
        attend: impl Fn([&View; 3], Place) -> Result<(Matrix, Matrix)> + Sync,
    ) -> Result<(Vec<Matrix>, Vec<Matrix>)> {
        let Self { bands, whole: [k, v, q], cached, is_off } = self;
        // However short its sentence, a head costs as much as 128,000 multiplications.
        let fixed = 128_000 * bands.count * bands.keys.len();
        let multiplications =
            (16 * q.len()).saturating_mul(bands.keys.longest() + bands.first.first_query).saturating_add(fixed);
        let results = threads::map(bands.all().collect(), multiplications, |(sentence, head)| {
            let (keys, queries, place) = bands.pieces(sentence, head);
            let [k, v] = match cached {
                Some(sentences) => sentences[sentence][keys.band].each_ref().map(|kept| kept.view().into()),
                None => [keys.all_of(k), keys.all_of(v)],
            };
            let (alpha, c) = attend([&k, &v, &queries.of(q)], place)?;
            Ok(if is_off[head] { (alpha * 0.0, c * 0.0) } else { (alpha, c) })
        });
        results.into_iter().collect()
    }

    /// `[C_1; …; C_h]`, with a batch's sentences side by side.
    pub(crate) fn one_above_another(&self, contexts: Vec<Matrix>) -> Matrix {
        let [_, v, q] = self.whole;
        let mut c = zeros(self.bands.rows_of_c(v), q.ncols());
        let (Bands { count, queries, .. }, rows) = (&self.bands, c.nrows());
        let contexts: Vec<_> = contexts.iter().map(|c_l| by_columns(c_l)).collect();
        change_columns(&mut c, |j, c_j| {
            let sentence = queries.partition_point(|span| span.end <= j);
            for (head, c_l) in contexts[sentence * count..][..*count].iter().enumerate() {
                let c_lj = columns(c_l).nth(j - queries[sentence].start).unwrap_or_default();
                c_j[band(rows, head, *count)].copy_from_slice(c_lj);
            }
        });
        c
    }
}

impl BackwardPass<'_> {
    /// Runs `attend_backward` on each head's K, V, Q, alpha and dC. It returns the gradients of that
    /// head's K, V, Q and scores; this returns those of the whole K, V and Q.
    pub(crate) fn each_head(
        &mut self,
        bands: &Bands,
        [k, v, q]: [&Matrix; 3],
        alphas: &[Matrix],
        d_c: &Matrix,
        attend_backward: impl Fn([&View; 3], &View, &View, Place) -> Result<[Matrix; 4]>,
    ) -> Result<[Matrix; 3]> {
        check::shape("multi-head attention", "the output's gradient", d_c, (bands.rows_of_c(v), q.ncols()))?;
        let [mut d_k, mut d_v, mut d_q] = [k, v, q].map(|matrix| zeros(matrix.nrows(), matrix.ncols()));
        for ((sentence, head), alpha) in bands.all().zip(alphas) {
            let (keys, queries, place) = bands.pieces(sentence, head);
            let [d_k_l, d_v_l, d_q_l, d_scores] =
                attend_backward([&keys.all_of(k), &keys.all_of(v), &queries.of(q)], alpha, &queries.of(d_c), place)?;
            keys.update(&mut d_k, &d_k_l, slices::add);
            keys.update(&mut d_v, &d_v_l, slices::add);
            queries.update(&mut d_q, &d_q_l, <[f32]>::copy_from_slice);
            if let (Some(_), Some(d_relative)) = (&bands.first.relative, &mut self.d_relative) {
                d_relative.add_gradient(&d_scores, head);
            }
        }
        Ok([d_k, d_v, d_q])
    }
}

//! Multi-head attention: growing wider.

use std::ops::Range;

use ndarray::{ArrayRef2, ArrayView2, ArrayViewMut2, Axis};

use super::attention::{Scoring, attend, attend_backward, check_projections};
use super::projection::{project, project_backward};
use super::{Attention, AttentionWorking, Projection};
use crate::config::{Config, heads_divide};
use crate::error::{Error, Result};
use crate::math::random::Init;
use crate::math::{Matrix, Spans, check, map_independent, owned, zeros};
use crate::parameters::parameters;
use crate::parts::relative::RelativePositions;
use crate::parts::{Mask, Pass, Working};

/// h heads that look at the same tokens, each with its own W_Q, W_K and W_V.
///
/// `C = [C_1; …; C_h]`, stacked one above another, where `C_l = Attn_l(X, X')`.
/// The paper then mixes the heads: `W_O C`.
///
/// The heads' matrices are kept stacked too. One product then makes every head's keys, and each
/// head attends within its own band of rows.
///
/// # Shapes
/// X is d × m and X' is d × t; C is h·d_v × t.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let (layer, x) = (MultiHead::seeded(4, 2, 0)?, random_matrix(4, 3, 1)?);
/// let second_head = layer.head(1)?.forward(&x, &x)?.c;
/// assert_abs_diff_eq!(layer.forward(&x, &x)?.c.slice(s![2..4, ..]), second_head, epsilon = 1e-6);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MultiHead {
    /// Every head's W_Q, stacked.
    pub w_q: Projection,
    /// Every head's W_K, stacked.
    pub w_k: Projection,
    /// Every head's W_V, stacked.
    pub w_v: Projection,
    /// Mixes the stacked heads. The bare model has none.
    pub w_o: Option<Projection>,
    /// Whether the scores are divided by √d_k.
    pub scale: bool,
    /// Which keys a query may see.
    pub mask: Mask,
    heads: usize,
}

parameters!(MultiHead: w_q, w_k, w_v, w_o);

/// What [`MultiHead::forward`] worked out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MultiHeadWorking {
    /// Each head's weights, m × t. In a batch, the first sentence's heads, then the second's.
    pub alpha: Vec<Matrix>,
    /// The heads' context vectors, stacked: h·d_v × t.
    pub c: Matrix,
    mixed: Option<Matrix>,
    k: Matrix,
    v: Matrix,
    q: Matrix,
    x: Matrix,
    x_prime: Matrix,
    jobs: Vec<Job>,
}

/// One head's attention within one sentence.
#[derive(Clone, Debug)]
struct Job {
    sentence: usize,
    heads: usize,
    keys: Range<usize>,
    queries: Range<usize>,
    scoring: Scoring,
}

impl MultiHead {
    /// Keys and values come from `x`, queries from `x_prime`.
    pub fn forward(&self, x: &ArrayRef2<f32>, x_prime: &ArrayRef2<f32>) -> Result<MultiHeadWorking> {
        self.forward_with(x, x_prime, &mut Pass::new())
    }

    /// [`forward`](Self::forward) for a batch, or with heads switched off.
    pub fn forward_with(
        &self,
        x: &ArrayRef2<f32>,
        x_prime: &ArrayRef2<f32>,
        pass: &mut Pass,
    ) -> Result<MultiHeadWorking> {
        self.check_shapes()?;
        check::tokens("multi-head attention", "X", x, self.w_k.inputs())?;
        check::tokens("multi-head attention", "X'", x_prime, self.w_q.inputs())?;
        let (key_spans, query_spans) = pass.spans(x.ncols(), x_prime.ncols())?;

        let [k, v, q] = project([&self.w_k, &self.w_v, &self.w_q], x, x_prime)?;
        let cached = pass.remember(&k, &v, &key_spans)?;

        let jobs = self.jobs(&key_spans, &query_spans, pass);
        let multiplications = q.len() * 16 * (key_spans.longest() + pass.decoded);
        let results = map_independent(jobs.iter().collect(), multiplications, |job| {
            let (k, v, keys) = match cached.as_ref().map(|sentences| &*sentences[job.sentence]) {
                Some((k, v)) => (k, v, 0..k.ncols()),
                None => (&k, &v, job.keys.clone()),
            };
            let (alpha, c) = attend(&job.cut(k, &keys), &job.cut(v, &keys), &job.cut(&q, &job.queries), &job.scoring)?;
            Ok(if pass.is_off(job.scoring.head) { (alpha * 0.0, c * 0.0) } else { (alpha, c) })
        });

        let (mut alpha, mut c) = (Vec::with_capacity(jobs.len()), zeros(v.nrows(), q.ncols()));
        for (job, result) in jobs.iter().zip::<Vec<Result<_>>>(results) {
            let (alpha_l, c_l) = result?;
            job.cut_mut(&mut c, &job.queries).assign(&c_l);
            alpha.push(alpha_l);
        }
        let mixed = self.w_o.as_ref().map(|w_o| w_o.apply(&c)).transpose()?;
        Ok(MultiHeadWorking { alpha, c, mixed, k, v, q, x: owned(x), x_prime: owned(x_prime), jobs })
    }

    /// Back through W_O, each head's band, and the three projections. Returns the gradients of X
    /// and of X'.
    pub fn backward(
        &self,
        working: &MultiHeadWorking,
        d_output: &ArrayRef2<f32>,
        gradient: &mut Self,
    ) -> Result<(Matrix, Matrix)> {
        self.backward_with(working, d_output, gradient, None)
    }

    pub(super) fn backward_with(
        &self,
        working: &MultiHeadWorking,
        d_output: &ArrayRef2<f32>,
        gradient: &mut Self,
        mut d_relative: Option<&mut RelativePositions>,
    ) -> Result<(Matrix, Matrix)> {
        let MultiHeadWorking { alpha, c, k, v, q, x, x_prime, jobs, .. } = working;
        let d_c = match check::matching(self.w_o.as_ref(), gradient.w_o.as_mut())? {
            Some((w_o, d_w_o)) => w_o.backward(c, d_output, d_w_o)?,
            None => owned(d_output),
        };
        check::shape("multi-head attention", "the output's gradient", &d_c, (v.nrows(), q.ncols()))?;

        let [mut d_k, mut d_v, mut d_q] = [k, v, q].map(|matrix| zeros(matrix.nrows(), matrix.ncols()));
        for (job, alpha) in jobs.iter().zip(alpha) {
            let Job { keys, queries, scoring, .. } = job;
            let (k, v, q) = (job.cut(k, keys), job.cut(v, keys), job.cut(q, queries));
            let d = attend_backward(&k, &v, &q, alpha, &job.cut(&d_c, queries), scoring)?;
            job.cut_mut(&mut d_k, keys).assign(&d.k);
            job.cut_mut(&mut d_v, keys).assign(&d.v);
            job.cut_mut(&mut d_q, queries).assign(&d.q);
            if let Some(d_relative) = &mut d_relative {
                d_relative.add_gradient(&d.scores, scoring.head);
            }
        }
        let gradients = [&mut gradient.w_k, &mut gradient.w_v, &mut gradient.w_q];
        project_backward([&self.w_k, &self.w_v, &self.w_q], x, x_prime, [d_k, d_v, d_q], gradients)
    }

    fn jobs(&self, keys: &Spans, queries: &Spans, pass: &Pass) -> Vec<Job> {
        let Self { scale, mask, heads, .. } = *self;
        let job = |sentence: usize, head| Job {
            sentence,
            heads,
            keys: keys[sentence].clone(),
            queries: queries[sentence].clone(),
            scoring: Scoring { scale, mask, relative: pass.relative_positions(), head, first_query: pass.decoded },
        };
        (0..keys.len() * heads).map(|index| job(index / heads, index % heads)).collect()
    }
}

/// The rows that belong to one of `heads` heads.
fn band(rows: usize, head: usize, heads: usize) -> Range<usize> {
    head * rows / heads..(head + 1) * rows / heads
}

impl Job {
    /// This head's rows of these columns.
    fn cut<'a>(&self, matrix: &'a Matrix, columns: &Range<usize>) -> ArrayView2<'a, f32> {
        let rows = band(matrix.nrows(), self.scoring.head, self.heads);
        matrix.slice_axis(Axis(0), rows.into()).slice_axis_move(Axis(1), columns.clone().into())
    }

    fn cut_mut<'a>(&self, matrix: &'a mut Matrix, columns: &Range<usize>) -> ArrayViewMut2<'a, f32> {
        let rows = band(matrix.nrows(), self.scoring.head, self.heads);
        matrix.slice_axis_mut(Axis(0), rows.into()).slice_axis_move(Axis(1), columns.clone().into())
    }
}

impl MultiHeadWorking {
    /// One head's keys, values, queries, weights and context vectors; in a batch, for the first sentence.
    pub fn head(&self, head: usize) -> Result<AttentionWorking> {
        check_head(head, self.jobs[0].heads.min(self.alpha.len()))?;
        let job @ Job { keys, queries, .. } = &self.jobs[head];
        check::shape("multi-head attention", "C", &self.c, (self.v.nrows(), self.q.ncols()))?;
        Ok(AttentionWorking {
            k: owned(&job.cut(&self.k, keys)),
            v: owned(&job.cut(&self.v, keys)),
            q: owned(&job.cut(&self.q, queries)),
            alpha: self.alpha[head].clone(),
            c: owned(&job.cut(&self.c, queries)),
            x: owned(&self.x.slice_axis(Axis(1), keys.clone().into())),
            x_prime: owned(&self.x_prime.slice_axis(Axis(1), queries.clone().into())),
            scoring: job.scoring.clone(),
        })
    }
}

impl Working for MultiHeadWorking {
    /// `W_O C`, or C itself where there is no W_O.
    fn output(&self) -> &Matrix {
        self.mixed.as_ref().unwrap_or(&self.c)
    }
}

/// Making a layer, and taking it apart.
impl MultiHead {
    /// Stacks single heads. They need the same shapes, scale and mask.
    pub fn new(heads: &[Attention]) -> Result<Self> {
        let [first, ..] = heads else { return Err(Error::Setting("multi-head needs at least one head".into())) };
        if let Some(odd) = heads.iter().position(|head| (head.scale, head.mask) != (first.scale, first.mask)) {
            return Err(Error::Setting(format!("multi-head: head {odd} has another scale or mask than head 0")));
        }
        let stacked =
            |pick: fn(&Attention) -> &Projection| Projection::stacked(&heads.iter().map(pick).collect::<Vec<_>>());
        let (w_q, w_k, w_v) = (stacked(|head| &head.w_q)?, stacked(|head| &head.w_k)?, stacked(|head| &head.w_v)?);
        Ok(Self { w_q, w_k, w_v, w_o: None, scale: first.scale, mask: first.mask, heads: heads.len() })
    }

    /// A bare layer with random weights. Each head has `width / heads` rows.
    pub fn seeded(width: usize, heads: usize, seed: u64) -> Result<Self> {
        let config = Config { width, heads, ..Config::bare().sized(1, 1, 1) };
        config.validate()?;
        Ok(Self::build(&config, Mask::None, &mut Init::seeded(seed)))
    }

    pub(super) fn build(config: &Config, mask: Mask, init: &mut Init) -> Self {
        let mut projection = || Projection::build(config.width, config.width, config.biases, init);
        let (w_q, w_k, w_v, w_o) = (projection(), projection(), projection(), config.w_o.then(projection));
        Self { w_q, w_k, w_v, w_o, scale: config.scale, mask, heads: config.heads }
    }

    /// Mixes the stacked heads with a matrix that you type.
    pub fn with_w_o(self, w_o: &ArrayRef2<f32>) -> Result<Self> {
        let layer = Self { w_o: Some(Projection::new(w_o)?), ..self };
        layer.check_shapes()?;
        Ok(layer)
    }

    /// h, the number of heads.
    pub fn heads(&self) -> usize {
        self.heads
    }

    /// One head as a layer of its own. Heads count from 0.
    pub fn head(&self, head: usize) -> Result<Attention> {
        check_head(head, self.heads)?;
        let [w_q, w_k, w_v] = [&self.w_q, &self.w_k, &self.w_v].map(|w| w.rows(band(w.outputs(), head, self.heads)));
        Ok(Attention { w_q, w_k, w_v, scale: self.scale, mask: self.mask })
    }

    fn check_shapes(&self) -> Result<()> {
        check_projections(&self.w_q, &self.w_k, &self.w_v)?;
        heads_divide(self.w_k.outputs(), self.heads)?;
        heads_divide(self.w_v.outputs(), self.heads)?;
        let mixed = self.w_o.as_ref().map_or(self.w_v.outputs(), Projection::inputs);
        check::equal(
            "multi-head attention",
            ("the columns of W_O", mixed),
            ("the stacked heads' rows", self.w_v.outputs()),
        )
    }
}

fn check_head(head: usize, heads: usize) -> Result<()> {
    if head >= heads {
        return Err(Error::Setting(format!("there is no head {head} among {heads} heads, which count from 0")));
    }
    Ok(())
}

//! Embeddings: from token ids to columns.

use ndarray::ArrayRef2;

use crate::config::Config;
use crate::engine::random::Init;
use crate::engine::{Matrix, Weights, check, owned};
use crate::error::{Error, Result};
use crate::limits::{MAX_VOCABULARY, MAX_WIDTH, from_one_to};
use crate::parameters::parameters;

/// A table E with one column for each token of a vocabulary.
///
/// `x_i = E[:, id_i]`
///
/// # Shapes
/// E is d × vocabulary; m ids give d × m.
///
/// # Example
/// ```
/// # use transformer_steps::prelude::*;
/// let embedding = Embedding::new(&from_columns(&[[1.0, 0.0], [0.0, 2.0]]))?;
/// assert_eq!(embedding.forward(&[1, 1, 0])?, from_columns(&[[0.0, 2.0], [0.0, 2.0], [1.0, 0.0]]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Embedding {
    pub(crate) table: Weights,
}

parameters!(Embedding: table);

impl Embedding {
    /// From a table that you type.
    pub fn new(table: &ArrayRef2<f32>) -> Result<Self> {
        Self::check_size(table.nrows(), table.ncols())?;
        check::finite("embedding", "the table", table)?;
        Ok(Self { table: owned(table).into() })
    }

    pub(crate) fn build(width: usize, vocabulary: usize, deviation: f32, init: &mut Init) -> Self {
        Self { table: init.table(width, vocabulary, deviation) }
    }

    /// Its columns have a length of about 1, so that the first logits are about 1 too.
    pub(crate) fn small(config: &Config, columns: usize, init: &mut Init) -> Self {
        Self::build(config.width, columns, 1.0 / (config.width as f32).sqrt(), init)
    }

    pub(crate) fn check_size(width: usize, vocabulary: usize) -> Result<()> {
        from_one_to("the width", width, MAX_WIDTH)?;
        from_one_to("the size of the vocabulary", vocabulary, MAX_VOCABULARY)
    }

    /// E, d × vocabulary.
    pub fn table(&self) -> &Matrix {
        self.table.matrix()
    }

    /// The columns of these tokens, side by side.
    pub fn forward(&self, ids: &[usize]) -> Result<Matrix> {
        self.check_ids(ids)?;
        Ok(self.table.columns(ids)) // x_i = E[:, id_i]
    }

    /// Each column of `d_x` is added to the column of the table that it came from.
    pub fn backward(&self, ids: &[usize], d_x: &ArrayRef2<f32>, gradient: &mut Self) -> Result<()> {
        self.check_ids(ids)?;
        check::shape("embedding", "the output's gradient", d_x, (self.table.dim().0, ids.len()))?;
        if gradient.table.is_frozen() {
            return Ok(());
        }
        let mut d_e = gradient.table.matrix_mut();
        check::shape("embedding", "the table's gradient", &d_e, self.table.dim())?;
        for (d_x_i, &id) in d_x.columns().into_iter().zip(ids) {
            d_e.column_mut(id).scaled_add(1.0, &d_x_i); // dE[:, id_i] += dx_i
        }
        Ok(())
    }

    fn check_ids(&self, ids: &[usize]) -> Result<()> {
        let (_, vocabulary) = self.table.dim();
        ids.iter().find(|&&id| id >= vocabulary).map_or(Ok(()), |&id| Err(Error::UnknownToken { id, vocabulary }))
    }
}

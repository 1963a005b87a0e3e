//! How a matrix of weights is held: once, in as few bits as it needs, and with no gradient while it is frozen.

use std::sync::{Arc, OnceLock};

use ndarray::{CowArray, Ix2, ShapeBuilder};

use super::check;
use super::matrix::{Matrix, View, add_row_sums, columns_mut, zeros};
use super::narrow::Narrow;
use super::product::{add_product, product};
use crate::error::Result;

/// A matrix of fewer entries stays in the processor's cache, and gains nothing from 16 bits.
const LARGE: usize = 1 << 16;

/// A matrix that can be trained. Its clones share their numbers until one of them is changed.
///
/// A large matrix that was read from a file, and whose numbers all fit in 16 bits, stays in 16 or fewer until it is changed.
#[derive(Clone)]
pub struct Weights {
    held: Arc<Held>,
    pub(crate) frozen: bool,
}

/// With neither `narrow` nor `matrix`, every number is 0 and takes no memory.
#[derive(Clone, Default)]
struct Held {
    dim: (usize, usize),
    /// A table of tokens lies column by column, and so its `narrow` holds the transpose.
    by_columns: bool,
    narrow: Option<Narrow>,
    matrix: OnceLock<Matrix>,
}

impl Held {
    fn widened(&self) -> Matrix {
        let mut matrix = Matrix::zeros(self.dim.set_f(self.by_columns));
        if let Some(narrow) = &self.narrow {
            narrow.widen_into(if self.by_columns { matrix.view_mut().reversed_axes() } else { matrix.view_mut() });
        }
        matrix
    }
}

impl From<Matrix> for Weights {
    fn from(matrix: Matrix) -> Self {
        let (dim, by_columns) = (matrix.dim(), !matrix.is_standard_layout());
        Self { held: Arc::new(Held { dim, by_columns, narrow: None, matrix: matrix.into() }), frozen: false }
    }
}

impl Weights {
    /// Its rows and columns.
    pub fn dim(&self) -> (usize, usize) {
        self.held.dim
    }

    /// The numbers. Asking for those that are held in 16 bits makes a copy in 32, which stays.
    pub fn matrix(&self) -> &Matrix {
        self.held.matrix.get_or_init(|| self.held.widened())
    }

    /// The numbers, to change them.
    pub fn matrix_mut(&mut self) -> ndarray::ArrayViewMut2<'_, f32> {
        let held = Arc::make_mut(&mut self.held);
        held.matrix.get_or_init(|| held.widened());
        held.narrow = None;
        held.matrix.get_mut().expect("it was made above").view_mut()
    }

    /// Whether training leaves it as it is. See [`Parameters::freeze`](crate::Parameters::freeze).
    pub fn is_frozen(&self) -> bool {
        self.frozen
    }

    /// The memory that its numbers take.
    pub fn bytes(&self) -> usize {
        let (rows, columns) = self.dim();
        self.held.narrow.as_ref().map_or(0, Narrow::bytes) + self.held.matrix.get().map_or(0, |_| 4 * rows * columns)
    }

    pub(crate) fn zeros(dim: (usize, usize), by_columns: bool) -> Self {
        Self { held: Arc::new(Held { dim, by_columns, ..Held::default() }), frozen: false }
    }

    /// The gradient before anything is added to it. That of frozen weights has no entries.
    pub(crate) fn zero_gradient(&self) -> Self {
        Self { frozen: self.frozen, ..Self::zeros(if self.frozen { (0, 0) } else { self.dim() }, self.held.by_columns) }
    }

    /// Holds the numbers in 16 bits from now on, if that loses nothing.
    pub(crate) fn narrow(&mut self) {
        let (Held { dim, by_columns, .. }, matrix) = (&*self.held, self.matrix());
        if matrix.len() >= LARGE
            && dim.1 > 1
            && let narrow @ Some(_) = Narrow::of(if *by_columns { matrix.t() } else { matrix.view() })
        {
            self.held = Arc::new(Held { dim: *dim, by_columns: *by_columns, narrow, matrix: OnceLock::new() });
        }
    }

    /// The numbers, with no copy left behind.
    pub(crate) fn glimpse(&self) -> CowArray<'_, f32, Ix2> {
        self.held.matrix.get().map_or_else(|| self.held.widened().into(), |matrix| matrix.view().into())
    }

    /// `W X`
    pub(crate) fn times(&self, x: &View) -> Result<Matrix> {
        match &self.held.narrow {
            Some(narrow) => narrow.times(self.held.by_columns, x),
            None => product(self.matrix(), x),
        }
    }

    /// `Wᵀ X`
    pub(crate) fn transposed_times(&self, x: &View) -> Result<Matrix> {
        match &self.held.narrow {
            Some(narrow) => narrow.times(!self.held.by_columns, x),
            None => product(&self.matrix().t(), x),
        }
    }

    /// These columns, side by side.
    pub(crate) fn columns(&self, wanted: &[usize]) -> Matrix {
        let mut x = zeros(self.dim().0, wanted.len());
        for (x_i, &id) in columns_mut(&mut x).zip(wanted) {
            let mut x_i = ndarray::aview_mut1(x_i);
            match self.held.narrow.as_ref().filter(|_| self.held.by_columns) {
                Some(narrow) => x_i.assign(&narrow.rows(id..id + 1).row(0)),
                None => x_i.assign(&self.matrix().column(id)),
            }
        }
        x
    }

    /// `+= A B`, for a gradient. One of frozen weights takes nothing, and costs nothing.
    pub(crate) fn add_product(&mut self, a: &View, b: &View) -> Result<()> {
        if self.frozen { Ok(()) } else { add_product(&mut self.matrix_mut(), a, b) }
    }

    /// `+= x_1 + … + x_m`, for the gradient of a single column.
    pub(crate) fn add_columns(&mut self, x: &View) -> Result<()> {
        if !self.frozen {
            check::shape("backward", "the gradient of a bias or a gain", self.matrix(), (x.nrows(), 1))?;
            add_row_sums(self.matrix_mut().as_slice_memory_order_mut().expect("a column is one slice"), x);
        }
        Ok(())
    }
}

impl PartialEq for Weights {
    fn eq(&self, other: &Self) -> bool {
        self.glimpse() == other.glimpse()
    }
}

impl std::fmt::Debug for Weights {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.glimpse().fmt(formatter)
    }
}

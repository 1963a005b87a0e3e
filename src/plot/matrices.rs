//! Pictures of matrices other than weights. Blue is positive and orange is negative.

use ndarray::ArrayRef2;

use super::Figure;
use super::cells::{Cells, check_labels, with_colour_bar};
use super::palette::{INK, role};
use crate::error::Result;
use crate::locale::t;

fn named(name: &str, x: &ArrayRef2<f32>, cells: Cells) -> Result<Figure> {
    let cells = Cells { frame: role(name), ..cells };
    let figure = cells.draw(t!("a matrix"))?;
    let figure =
        if cells.size < 24 { with_colour_bar(figure, t!("value"), -cells.darkest, cells.darkest)? } else { figure };
    Ok(figure
        .noted(cells.left_out)
        .titled_in(role(name).unwrap_or(INK), &format!("{name} ({} × {})", x.nrows(), x.ncols())))
}

/// A matrix with its name and shape. It shows at most 16 rows and 40 columns.
pub fn matrix(name: &str, x: &ArrayRef2<f32>) -> Result<Figure> {
    named(name, x, Cells::new(x, (16, 40))?)
}

/// [`matrix`] with a label for each row and each column.
pub fn labelled_matrix(
    name: &str,
    x: &ArrayRef2<f32>,
    rows: &[impl AsRef<str>],
    columns: &[impl AsRef<str>],
) -> Result<Figure> {
    check_labels(x, rows.len(), columns.len())?;
    named(name, x, Cells::new(x, (16, 40))?.labelled(rows, columns))
}

/// A mask such as [`causal_mask`](crate::parts::causal_mask), with the hidden pairs in grey.
pub fn mask(mask: &ArrayRef2<f32>, tokens: &[impl AsRef<str>]) -> Result<Figure> {
    check_labels(mask, tokens.len(), tokens.len())?;
    let cells = Cells::new(mask, (40, 40))?.labelled(tokens, tokens).axes(t!("key i"), t!("query j"));
    Ok(cells
        .draw(t!("a mask"))?
        .noted(Some(t!("Grey is −∞: that key is hidden from that query.").into()))
        .noted(cells.left_out))
}

/// Position vectors such as [`sinusoids`](crate::parts::sinusoids). It shows at most 48 rows and positions.
pub fn positions(p: &ArrayRef2<f32>) -> Result<Figure> {
    let every_fourth =
        |n: usize| (0..n.min(48)).map(|i| if i % 4 == 0 { i.to_string() } else { String::new() }).collect::<Vec<_>>();
    let cells = Cells { size: 12, ..Cells::new(p, (48, 48))? };
    let cells = cells.labelled(&every_fourth(p.nrows()), &every_fourth(p.ncols())).axes(t!("row"), t!("position"));
    Ok(with_colour_bar(cells.draw(t!("position vectors"))?, t!("value"), -cells.darkest, cells.darkest)?
        .noted(cells.left_out))
}

//! How one word's bytes become tokens.

use super::sketch::Sketch;
use crate::error::Result;
use crate::limits::from_one_to;
use crate::locale::t;
use crate::plot::Figure;
use crate::plot::canvas::{LABEL, NOTE};
use crate::plot::palette::{ATTENDING, FAINT, RULE};
use crate::text::BytePairs;

const MOST_BYTES: usize = 16;
const BYTE: i32 = 46;
const ROW: i32 = 34;

/// A text of up to 16 bytes: its bytes at the bottom, and above them a row for each merge that is made in it.
pub fn merges(pairs: &BytePairs, text: &str) -> Result<Figure> {
    from_one_to("the number of bytes to draw", text.len(), MOST_BYTES)?;
    let (mut sketch, mut y) = (Sketch::default(), 0);
    for (made, ids) in pairs.stages(text) {
        let mut left = 0;
        for (&id, label) in ids.iter().zip(pairs.labels(&ids)) {
            let width = BYTE * pairs.bytes_in(id) as i32;
            // In a diagram `_` begins a subscript.
            let (label, colour) = (label.replace('_', "＿"), if made == Some(id) { ATTENDING } else { RULE });
            sketch.step((left + width / 2, y), (width - 4, 24), colour, &label, &[]);
            left += width;
        }
        let name = made.map_or(t!("bytes").into(), |id| t!("merge {number}", number = id - 255));
        sketch.text(NOTE.right(), &name, (-8, y));
        y -= ROW;
    }
    let middle = BYTE * text.len() as i32 / 2;
    sketch.arrow(&[(middle, y + ROW - 14), (middle, y)], FAINT);
    sketch.text(LABEL, &t!("ids {ids}, to the embedding", ids = format!("{:?}", pairs.encode(text))), (middle, y - 12));
    Ok(sketch.finish(t!("bytes merged into tokens, step by step")))
}

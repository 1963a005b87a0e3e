//! The small map that opens each lesson.

use super::sketch::Sketch;
use crate::error::{Error, Result};
use crate::locale::t;
use crate::plot::Figure;
use crate::plot::canvas::{LABEL, NOTE, Pen};
use crate::plot::palette::{ATTENDING, FAINT, PAPER, RULE};

const LAST_LESSON: usize = 25;
/// The lessons about the model as a whole.
const WHOLE: [usize; 5] = [9, 10, 13, 15, 16];

/// A place: its name, its column and row, and the lessons about it.
fn places() -> [(&'static str, i32, i32, &'static [usize]); 14] {
    [
        ("K, V, Q", 0, 0, &[1, 11, 20, 23]),
        (t!("weights α"), 1, 0, &[2, 11, 25]),
        (t!("context C"), 2, 0, &[3, 11, 25]),
        (t!("many heads"), 3, 0, &[5, 20]),
        (t!("source X"), 0, 1, &[0, 7, 17, 21]),
        (t!("self-attention"), 1, 1, &[4, 6, 7, 21, 22]),
        (t!("dense"), 2, 1, &[6, 7, 21, 22]),
        ("U", 3, 1, &[7, 21, 22]),
        (t!("target X'"), 0, 2, &[0, 8, 17, 18, 19]),
        (t!("self-attention"), 1, 2, &[4, 8, 18, 19, 20, 23]),
        (t!("cross-attention"), 2, 2, &[8]),
        (t!("dense"), 3, 2, &[8, 18, 19, 20, 23, 25]),
        (t!("next token"), 4, 2, &[12, 14, 18, 19, 24]),
        (t!("loss"), 4, 1, &[11, 12, 23, 24]),
    ]
}

/// The model in outline, with the parts that a lesson is about filled in. Lessons count from 0.
pub fn you_are_here(lesson: usize) -> Result<Figure> {
    if lesson > LAST_LESSON {
        return Err(Error::Setting(format!("there is no lesson {lesson}; the last is {LAST_LESSON}")));
    }
    let (mut sketch, mut here) = (Sketch::default(), Vec::new());
    let at = |column: i32, row: i32| (114 * column, 38 * row);
    for (row, name) in (0..).zip([t!("attention"), t!("encoder"), t!("decoder")]) {
        sketch.text(NOTE.right(), name, (-56, at(0, row).1));
    }
    for (name, column, row, lessons) in places() {
        let (x, y) = at(column, row);
        if lessons.contains(&lesson) || (WHOLE.contains(&lesson) && row > 0 && name != t!("loss")) {
            sketch.solid((x, y), (100, 22), ATTENDING);
            sketch.text(Pen { colour: PAPER, ..NOTE }, name, (x, y));
            here.push(name);
        } else {
            sketch.step((x, y), (100, 22), RULE, "", &[]);
            sketch.text(NOTE, name, (x, y));
        }
        match name {
            _ if name == t!("loss") => sketch.arrow(&[(x, y + 27), (x, y + 11)], FAINT),
            _ if column > 0 => sketch.arrow(&[(x - 64, y), (x - 50, y)], FAINT),
            _ => {}
        }
    }
    let (u, cross) = (at(3, 1), at(2, 2));
    sketch.arrow(&[(u.0 - 40, u.1 + 11), (cross.0 + 36, cross.1 - 11)], FAINT);
    sketch.solid((at(4, 0).0 - 40, 0), (12, 12), ATTENDING);
    sketch.text(Pen { colour: ATTENDING, ..LABEL }.left(), t!("you are here"), (at(4, 0).0 - 30, 0));
    Ok(sketch.finish(&t!("a map of the model; you are here: {places}", places = here.join(t!(", ")))))
}

//! What `worker.js` calls. It writes a question or a file into the message, and reads an answer out of it.

use std::cell::RefCell;

use crate::Figures;
use crate::message::MESSAGE;

thread_local! {
    static FIGURES: RefCell<Figures> = RefCell::default();
}

/// Replaces the question by its answer, and returns that one's length.
#[unsafe(no_mangle)]
extern "C" fn answer() -> usize {
    let answer = FIGURES.with_borrow_mut(|figures| figures.answer(&MESSAGE.take()));
    MESSAGE.set(answer.to_string().into_bytes());
    MESSAGE.with_borrow(Vec::len)
}

#[unsafe(no_mangle)]
extern "C" fn give() {
    FIGURES.with_borrow_mut(|figures| figures.give(MESSAGE.take()));
}

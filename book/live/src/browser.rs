//! What `worker.js` calls. It writes a question or a file into the message, and reads an answer out of it.

use std::cell::RefCell;

use crate::Figures;

thread_local! {
    static FIGURES: RefCell<Figures> = RefCell::default();
    static MESSAGE: RefCell<Vec<u8>> = RefCell::default();
}

/// Makes the message this long, and says where it is.
#[unsafe(no_mangle)]
extern "C" fn message(length: usize) -> *mut u8 {
    MESSAGE.with_borrow_mut(|message| {
        message.resize(length, 0);
        message.as_mut_ptr()
    })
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

//! The bytes that a worker and its WebAssembly pass back and forth. `checker/` has this file too.

use std::cell::RefCell;

thread_local! {
    pub static MESSAGE: RefCell<Vec<u8>> = RefCell::default();
}

/// Makes the message this long, and says where it is.
#[unsafe(no_mangle)]
extern "C" fn message(length: usize) -> *mut u8 {
    MESSAGE.with_borrow_mut(|message| {
        message.resize(length, 0);
        message.as_mut_ptr()
    })
}

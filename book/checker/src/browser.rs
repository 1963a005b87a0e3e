//! What `homework/worker.js` calls, and what it is called for. All text passes through the one message.

use std::cell::RefCell;

use anyhow::Result;

use crate::classroom::check::numpy::{Interpreter, Request};

thread_local! {
    static MESSAGE: RefCell<Vec<u8>> = RefCell::default();
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Replaces the request in the message by Python's replies.
    safe fn python(length: usize, seconds: u32);
}

struct Pyodide;

impl Interpreter for Pyodide {
    fn replies(&self, request: Request, seconds: u64) -> Result<Vec<String>> {
        MESSAGE.set(serde_json::to_vec(&request)?);
        python(MESSAGE.with_borrow(Vec::len), seconds as u32);
        Ok(String::from_utf8(MESSAGE.take())?.lines().map(String::from).collect())
    }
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
    MESSAGE.set(crate::answer(&MESSAGE.take(), &Pyodide).to_string().into_bytes());
    MESSAGE.with_borrow(Vec::len)
}

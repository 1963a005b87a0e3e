//! What `homework/worker.js` calls, and what it is called for. All text passes through the one message.

use anyhow::Result;

use crate::classroom::check::numpy::{Interpreter, Request};
use crate::message::MESSAGE;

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

/// Replaces the question by its answer, and returns that one's length.
#[unsafe(no_mangle)]
extern "C" fn answer() -> usize {
    MESSAGE.set(crate::answer(&MESSAGE.take(), &Pyodide).to_string().into_bytes());
    MESSAGE.with_borrow(Vec::len)
}

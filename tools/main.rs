//! The `transformer-steps` command.

#![deny(clippy::print_stderr, clippy::print_stdout, reason = "they panic when a pipe is closed")]

#[macro_use]
mod tell;

mod allocator;
mod classroom;
mod cli;
mod embedded;
mod home;
mod lab;
mod locale;
mod process;

fn main() -> std::process::ExitCode {
    allocator::keep_freed_memory();
    cli::main()
}

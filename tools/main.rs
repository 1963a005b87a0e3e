//! The `transformer-steps` command.

#![deny(clippy::print_stderr, clippy::print_stdout, reason = "they panic when a pipe is closed")]

/// Prints a line of progress or a warning. The work goes on even if nobody is left to read it.
macro_rules! tell {
    ($($text:tt)*) => {
        drop(std::io::Write::write_all(&mut std::io::stderr(), (format!($($text)*) + "\n").as_bytes()))
    };
}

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

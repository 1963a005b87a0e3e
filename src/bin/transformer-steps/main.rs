//! The `transformer-steps` command.

mod classroom;
mod cli;
mod embedded;
mod home;
mod lab;
mod process;

fn main() -> std::process::ExitCode {
    cli::main()
}

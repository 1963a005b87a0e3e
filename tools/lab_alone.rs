//! `cargo lab`: the `lab` command without the others, whose crates a newcomer would have to wait for.

#[macro_use]
mod tell;

mod embedded;
mod home;
mod lab;
mod locale;
mod process;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use locale::t;

fn main() -> ExitCode {
    let given = lab::Arguments::command().bin_name("cargo lab").get_matches();
    let outcome = lab::Arguments::from_arg_matches(&given).map_err(Into::into).and_then(lab::run);
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    tell!("{}", t!("error: {causes}", causes = format!("{error:#}")));
    ExitCode::FAILURE
}

//! The `cineflow` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    cineflow::cli::main(std::env::args_os()).into()
}

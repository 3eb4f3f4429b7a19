//! The command line, as a function that any program can call.
//!
//! Results go to standard output; messages and progress go to standard error.

mod arguments;
mod bench_fft;
mod bench_nodes;
mod info;
mod input;
mod inspect;
mod play;
mod progress;
mod sinks;

use std::ffi::OsString;
use std::io::Write;

use clap::Parser;

use self::arguments::{Bench, Command};
use crate::{Error, Gpu};

/// Why a command did not succeed.
enum Failure {
    Usage(Error),
    Run(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.cause() {
            Error::UnknownName { .. } | Error::Parameter { .. } => Self::Usage(error),
            _ => Self::Run(error),
        }
    }
}

/// Benchmarks print as they go.
fn print(line: &str) {
    let _ = std::io::stdout().write_all(line.as_bytes());
}

fn on_device(name: Option<&str>, bench: impl FnOnce(&Gpu) -> Result<(), Error>) -> Result<String, Failure> {
    bench(&name.map_or_else(Gpu::shared, Gpu::open)?)?;
    Ok(String::new())
}

/// Runs a command, given with the program's name first, and returns the exit status:
/// 0 if it is done, 1 if it failed, and 2 if it was used wrongly.
pub fn main(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let command = match Command::try_parse_from(arguments) {
        Ok(command) => command,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    let printed = match command {
        Command::Run(run) => play::run(&run).map(|()| String::new()),
        Command::Demo(demo) => play::demo(&demo).map(|()| String::new()),
        Command::Graph(graph) => play::graph(&graph),
        Command::Info(info) => info::describe(&info).map_err(Failure::from),
        Command::Bench(Bench::Fft(cases)) => {
            on_device(cases.device.as_deref(), |gpu| bench_fft::run(&cases, gpu, print))
        }
        Command::Bench(Bench::Nodes(cases)) => {
            on_device(cases.device.as_deref(), |gpu| bench_nodes::run(&cases, gpu, print))
        }
        Command::Devices => inspect::devices().map_err(Failure::from),
        Command::Nodes { name } => inspect::nodes(name.as_deref()).map_err(Failure::from),
    };
    let (status, error) = match printed.map(|text| std::io::stdout().write_all(text.as_bytes())) {
        // A reader such as `head` may leave early.
        Ok(Err(cause)) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            (1, Error::writing("standard output".as_ref())(cause))
        }
        Ok(_) => return 0,
        Err(Failure::Run(error)) if matches!(error.cause(), Error::Io { cause, .. } if cause.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            return 0;
        }
        Err(Failure::Run(error)) => (1, error),
        Err(Failure::Usage(error)) => (2, error),
    };
    let _ = writeln!(std::io::stderr(), "error: {error}");
    status
}

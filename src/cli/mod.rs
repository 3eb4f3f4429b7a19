//! The command line, as a function that any program can call.
//!
//! Results go to standard output; messages and progress go to standard error.

mod arguments;
mod batch;
mod bench;
mod demo;
mod ecg;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod habits;
mod info;
mod inspect;
mod meaning;
#[cfg(feature = "network")]
mod model_info;
mod play;
mod progress;
mod selftest;
mod signals;
mod sinks;

use std::ffi::OsString;
use std::io::Write;

use clap::{CommandFactory, Parser};

use self::arguments::Command;
use crate::{Error, Gpu, Registry};

/// Why a command did not succeed.
enum Failure {
    Usage(Error),
    Run(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.cause() {
            Error::UnknownName { .. } | Error::Parameter { .. } if !matches!(error, Error::Line { .. }) => {
                Self::Usage(error)
            }
            Error::Overwrite { .. } => Self::Usage(error),
            _ => Self::Run(error),
        }
    }
}

/// Benchmarks and the self-test print as they go.
fn print(line: &str) {
    let _ = std::io::stdout().write_all(line.as_bytes());
}

fn open_device(name: Option<&str>) -> Result<Gpu, Error> {
    name.map_or_else(Gpu::shared, Gpu::open)
}

/// Runs a command, given with the program's name first, and returns the exit status:
/// 0 if it is done, 1 if it failed, and 2 if it was used wrongly.
pub fn main(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    main_with(arguments, &Registry::default())
}

/// Like [`main`], for a program that has added its own nodes, sources, sinks, formats or kinds to the registry.
pub fn main_with(arguments: impl IntoIterator<Item = impl Into<OsString>>, registry: &Registry) -> u8 {
    let arguments =
        habits::with_fast_variables(habits::with_command(arguments.into_iter().map(Into::into).collect()));
    if let Some(error) = habits::expanded_wildcard(&arguments) {
        let _ = writeln!(std::io::stderr(), "error: {error}");
        return 2;
    }
    let command = match Command::try_parse_from(arguments) {
        Ok(command) => command,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    signals::survive_size_limit();
    let printed = match command {
        Command::Run(run) => play::run(&run, registry).map(|()| String::new()),
        Command::Batch(archive) => batch::run(&archive, registry).map(|()| String::new()),
        Command::Demo(demo) => demo::demo(&demo, registry).map(|()| String::new()),
        Command::Graph(drawing) => play::draw(&drawing, registry),
        Command::Check(described) => play::check(&described, registry),
        Command::Convert(conversion) => play::convert(&conversion),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "cineflow", &mut script);
            Ok(String::from_utf8_lossy(&script).into())
        }
        Command::Info(info) => info::describe(&info, registry).map_err(Failure::from),
        Command::Bench(wanted) => bench::run(&wanted).map(|()| String::new()).map_err(Failure::from),
        Command::Selftest(wanted) => {
            selftest::run(&wanted, print).map(|()| String::new()).map_err(Failure::from)
        }
        Command::Devices => inspect::devices().map_err(Failure::from),
        Command::Nodes { name } => inspect::nodes(name.as_deref(), registry).map_err(Failure::from),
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

//! Runs the Python peers of a benchmark, and times both sides the same way.

use std::cell::RefCell;
use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use cineflow::{Array, Error, Result};
use serde_json::{Value, json};

const ROUNDS: usize = 5;
const SECONDS_PER_ROUND: f64 = 0.2;

/// Whether the command line names this case, or names none.
pub fn is_wanted(case: &str) -> bool {
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    named.is_empty() || named.iter().any(|name| name == case)
}

/// The median time of as many runs as fit in a round, and at least three.
pub fn median_seconds(mut run: impl FnMut() -> Result<()>) -> Result<f64> {
    let (mut times, started) = (Vec::new(), Instant::now());
    while times.len() < 3 || started.elapsed().as_secs_f64() < SECONDS_PER_ROUND {
        let start = Instant::now();
        run()?;
        times.push(start.elapsed().as_secs_f64());
    }
    Ok(median(times).unwrap_or_default())
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// Milliseconds or a ratio, unless a peer is not installed.
#[derive(Clone, Copy)]
pub struct Figure(Option<f64>);

impl Figure {
    #[allow(dead_code, reason = "not every benchmark needs it")]
    pub fn of(value: f64) -> Self {
        Self(Some(value))
    }

    pub fn value(self) -> Option<f64> {
        self.0
    }

    pub fn over(self, other: Self) -> Self {
        Self(self.0.zip(other.0).map(|(one, other)| one / other))
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0.map_or("-".into(), |value| format!("{value:.*}", if value < 1.0 { 3 } else { 2 }));
        write!(f, "{text:>0$}", f.width().unwrap_or(0))
    }
}

type Timer<'a> = &'a mut dyn FnMut() -> Result<Option<f64>>;

/// Lets the timers take turns, so that a machine whose speed drifts treats them alike.
pub fn in_turns<const N: usize>(mut timers: [Timer; N]) -> Result<[Figure; N]> {
    // A bundle has ten minutes for all the benchmarks, so it gives a slow case fewer rounds.
    let limit = std::env::var("CINEFLOW_SECONDS_PER_CASE").ok().and_then(|text| text.parse().ok());
    let (mut rounds, started) = ([const { Vec::new() }; N], Instant::now());
    for _ in (0..ROUNDS).take_while(|_| started.elapsed().as_secs() < limit.unwrap_or(u64::MAX)) {
        for (timer, times) in timers.iter_mut().zip(&mut rounds) {
            times.extend(timer()?);
            // A peer's idle threads spin for a while.
            std::thread::sleep(Duration::from_millis(150));
        }
    }
    Ok(rounds.map(|times| Figure(median(times).map(|seconds| seconds * 1e3))))
}

pub struct Peer {
    /// `None` if there is no interpreter with NumPy. Every figure is then missing.
    process: Option<RefCell<Child>>,
    folder: tempfile::TempDir,
}

impl Peer {
    /// Without a `python`, the one that `scripts/bench` sets up.
    pub fn start(python: Option<PathBuf>) -> Result<Self> {
        let python = python.or_else(|| std::env::var_os("CINEFLOW_PYTHON").map(PathBuf::from));
        let python = python.ok_or_else(|| Error::other("run this with scripts/bench"))?;
        let folder = tempfile::tempdir().map_err(Error::other)?;
        let has_numpy =
            Command::new(&python).args(["-c", "import numpy"]).output().is_ok_and(|ran| ran.status.success());
        let mut command = Command::new(python);
        command
            .args(["-c", include_str!("peer.py")])
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let process = has_numpy.then(|| command.spawn()).transpose().map_err(Error::other)?;
        Ok(Self { process: process.map(RefCell::new), folder })
    }

    fn ask(&self, request: Value) -> Result<Option<f64>> {
        let Some(process) = &self.process else { return Ok(None) };
        let process = &mut *process.borrow_mut();
        let (mut answer, pipes) = (String::new(), process.stdin.as_mut().zip(process.stdout.as_mut()));
        let (input, output) = pipes.ok_or_else(|| Error::other("the peer has no pipes"))?;
        writeln!(input, "{request}")
            .and_then(|()| BufReader::new(output).read_line(&mut answer))
            .map_err(Error::other)?;
        serde_json::from_str(&answer).map_err(|_| Error::other(format!("the peer ended at {request}")))
    }

    /// Gives the peer's code a copy of `array`.
    pub fn share(&self, name: &str, array: &Array) -> Result<()> {
        cineflow::array::save(self.folder.path().join("shared.npy"), array)?;
        self.ask(json!(["load", name])).map(drop)
    }

    /// Like [`median_seconds`], unless `library` is not installed.
    pub fn time(&self, library: &str, code: &str) -> Result<Option<f64>> {
        self.ask(json!(["time", library, code, SECONDS_PER_ROUND]))
    }

    /// The number that `code` gives, unless `library` is not installed.
    #[allow(dead_code, reason = "not every benchmark needs it")]
    pub fn number(&self, library: &str, code: &str) -> Result<Option<f64>> {
        self.ask(json!(["number", library, code]))
    }

    /// The relative L2 error of `result`, against NumPy's `code` in double precision.
    pub fn error(&self, result: &Array, code: &str) -> Result<f64> {
        self.share("result", result)?;
        Ok(self.ask(json!(["error", code]))?.unwrap_or(f64::NAN))
    }
}

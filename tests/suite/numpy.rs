//! NumPy, in a process of its own, as the source of inputs and expected values.

use std::io::{BufRead, BufReader, Write};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use cineflow::array::{self as np, Expression};
use cineflow::{Array, Gpu};
use serde_json::{Value, json};

pub const REALS: [&str; 12] = ["bool", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"];
pub const ALL: [&str; 14] =
    ["bool", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8", "c8", "c16"];

pub fn interpreter() -> PathBuf {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/python/bin/python");
    std::env::var_os("CINEFLOW_PYTHON").map_or(own, PathBuf::from)
}

/// Collects every difference, and fails the test with them when it is dropped.
pub struct NumPy {
    process: Child,
    folder: tempfile::TempDir,
    inputs: String,
    differences: Vec<String>,
}

impl NumPy {
    pub fn start() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));

        let folder = tempfile::tempdir().unwrap();
        let process = Command::new(interpreter())
            .arg(root.join("tests/suite/oracle.py"))
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("no Python with NumPy; run the tests with scripts/test");
        Self { process, folder, inputs: String::new(), differences: Vec::new() }
    }

    /// A file in NumPy's working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn ask(&mut self, request: Value) -> String {
        writeln!(self.process.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut answer = String::new();
        BufReader::new(self.process.stdout.as_mut().unwrap()).read_line(&mut answer).unwrap();
        assert!(answer.ends_with('\n'), "Python ended at {request}");
        answer.trim_end().into()
    }

    #[track_caller]
    pub fn run(&mut self, code: &str) {
        assert_eq!(self.ask(json!({ "code": code })), "");
    }

    /// Makes the arrays that later code calls `a`, `b`, `c` and `d`.
    #[track_caller]
    pub fn given<const N: usize>(&mut self, codes: [&str; N]) -> [Array; N] {
        self.inputs = codes.join("; ");
        std::array::from_fn(|number| {
            let name = &"abcd"[number..=number];
            assert_eq!(self.ask(json!({ "code": codes[number], "name": name, "save": "given.npy" })), "");
            np::load(self.path("given.npy")).unwrap()
        })
    }

    /// The same inputs twice: as they are, and as [`strided`] views.
    #[track_caller]
    pub fn both_ways<const N: usize>(&mut self, codes: [&str; N]) -> [[Array; N]; 2] {
        let packed = self.given(codes);
        [packed.clone(), packed.each_ref().map(strided)]
    }

    /// The same shape, type and values, or an error from both.
    #[track_caller]
    pub fn same(&mut self, actual: impl Into<Expression>, code: &str) {
        self.close(actual, code, 0.0);
    }

    /// Like `same`, but floats may be off by `epsilons` times their size, or times 1 if that is more.
    #[track_caller]
    pub fn close(&mut self, actual: impl Into<Expression>, code: &str, epsilons: f64) {
        self.compare(actual.into(), code, epsilons, "each");
    }

    /// Within so many units in the last place of a reference in a wider type.
    #[track_caller]
    pub fn within_ulps(&mut self, actual: impl Into<Expression>, code: &str, ulps: f64) {
        self.compare(actual.into(), code, ulps, "ulps");
    }

    /// Within this relative L2 error of a reference, which may have a wider type.
    #[track_caller]
    pub fn within_l2(&mut self, actual: impl Into<Expression>, code: &str, error: f64) {
        self.compare(actual.into(), code, error, "l2");
    }

    /// Within this share of the reference's greatest value, or of 1, after any rounding to integers.
    #[track_caller]
    pub fn same_picture(&mut self, actual: impl Into<Expression>, code: &str, tolerance: f64) {
        self.compare(actual.into(), code, tolerance, "pixels");
    }

    #[track_caller]
    fn compare(&mut self, actual: Expression, code: &str, ulps: f64, measure: &str) {
        let answer = match np::save(self.path("actual.npy"), actual) {
            Ok(()) => {
                self.ask(json!({ "code": code, "actual": "actual.npy", "ulps": ulps, "measure": measure }))
            }
            Err(error @ cineflow::Error::Device { .. }) => error.to_string(),
            Err(error) => self.ask(json!({ "code": code, "error": error.to_string() })),
        };
        if !answer.is_empty() {
            self.differences.push(format!(
                "line {}: `{code}` of {}: {answer}",
                Location::caller().line(),
                self.inputs
            ));
        }
    }
}

impl Drop for NumPy {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().unwrap();
        if !self.differences.is_empty() && !std::thread::panicking() {
            panic!("on {}:\n{}", Gpu::current().unwrap().adapter(), self.differences.join("\n"));
        }
    }
}

/// The same values in a view that is transposed, reversed and has gaps.
pub fn strided(array: &Array) -> Array {
    let reversed = array.transpose().flip(..).unwrap();
    let doubled = reversed.expand_dims(-1).unwrap().broadcast_to(&[reversed.shape(), &[2]].concat()).unwrap();
    let stored = doubled.copy().unwrap();
    stored
        .evaluate()
        .unwrap()
        .slice(np::index![np::Index::Ellipsis, 1])
        .unwrap()
        .flip(..)
        .unwrap()
        .transpose()
}

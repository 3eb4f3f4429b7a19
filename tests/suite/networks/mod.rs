//! ONNX models, against ONNX's own cases and ONNX Runtime.

mod demo;
mod exported;
mod fast_files;
mod layers;
mod operators;
mod ports;
mod refusals;
mod streams;

use std::path::{Path, PathBuf};

use cineflow::array::{self as np, Array};
use cineflow::network::{Engine, Model, Session};
use cineflow::*;

use crate::support::*;

fn here() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/networks")
}

/// Runs a script of this folder with a job, a new folder that it fills, and more arguments.
fn written(script: &str, job: &str, more: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(crate::numpy::interpreter());
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    assert_exit(
        command.arg(here().join(script)).arg(job).arg(folder.path()).args(more).output().unwrap(),
        0,
        &[],
    );
    folder
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let all = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(all.filter(|path| path.extension().is_some_and(|own| own == extension)));
    files.sort();
    files
}

/// The values of an array as floats, converted on the host.
fn reals(array: &Array) -> Vec<f64> {
    macro_rules! as_reals {
        ($($dtype:ident: $rust:ty),*) => {
            match array.dtype() {
                $(DType::$dtype => array.read::<$rust>().unwrap().iter().map(|&value| value as f64).collect(),)*
                DType::F16 => array.read::<f16>().unwrap().iter().map(|value| value.to_f64()).collect(),
                _ => array.read::<bool>().unwrap().iter().map(|&value| value.into()).collect(),
            }
        };
    }
    as_reals!(U8: u8, I8: i8, U16: u16, I16: i16, U32: u32, I32: i32, U64: u64, I64: i64, F32: f32, F64: f64)
}

/// How far a value may be from the expected one, given that and the greatest expected magnitude.
type Tolerance = fn(f64, f64, DType) -> f64;

/// ONNX Runtime rounds after each layer of `f16`, where our engine does not.
const OF_FULL_SCALE: Tolerance = |_, scale, dtype| scale * if dtype == DType::F16 { 5e-3 } else { 1e-4 };

/// Runs a model on our engine for the inputs in `answers`, and gives the worst error as a share of full scale.
fn compare(model: &Path, answers: &Path, tolerance: Tolerance) -> Result<f64, String> {
    let stored = np::load_npz(answers).unwrap();
    let numbered = |start: &str| {
        let find = |number| stored.iter().find(|(name, _)| **name == format!("{start}_{number}"));
        Vec::from_iter((0..).map_while(find).map(|(_, array)| array.clone()))
    };
    let run = || {
        let results = Session::new(&Model::open(model)?, Engine::Gpu).run(&numbered("input"))?;
        results.iter().try_for_each(|result| result.read_bytes().map(drop)).map(|()| results)
    };
    let (actual, expected) = (run().map_err(|error| error.to_string())?, numbered("output"));
    assert_eq!(actual.len(), expected.len());
    let mut worst = 0f64;
    for (number, (actual, expected)) in actual.iter().zip(&expected).enumerate() {
        if (actual.shape(), actual.dtype()) != (expected.shape(), expected.dtype()) {
            return Err(format!("output {number} is {actual:?}, and not {expected:?}"));
        }
        let wanted = reals(expected);
        let scale =
            wanted.iter().filter(|value| value.is_finite()).fold(0f64, |most, value| most.max(value.abs()));
        for (place, (got, wanted)) in reals(actual).into_iter().zip(wanted).enumerate() {
            let allowed = if expected.dtype().is_float() && wanted.is_finite() {
                tolerance(wanted, scale, expected.dtype())
            } else {
                0.0
            };
            if !(got == wanted || (got - wanted).abs() <= allowed || (got.is_nan() && wanted.is_nan())) {
                return Err(format!("output {number} has {got} at {place}, and not {wanted}"));
            }
            worst = worst.max((got - wanted).abs() / scale);
        }
    }
    Ok(worst)
}

/// Compares each model in a folder with the answers of its name, and fails with all that differ.
fn assert_all_agree(models: &Path, answers: &Path, tolerance: Tolerance) -> Vec<(String, f64)> {
    let (mut agreeing, mut failures) = (Vec::new(), Vec::new());
    for model in files_in(models, "onnx") {
        let name = model.file_stem().unwrap().to_str().unwrap().to_string();
        match compare(&model, &answers.join(format!("{name}.npz")), tolerance) {
            Ok(worst) => agreeing.push((name, worst)),
            Err(problem) => failures.push(format!("{name}: {problem}")),
        }
    }
    assert!(
        failures.is_empty(),
        "{} agree, but {} do not:\n{}",
        agreeing.len(),
        failures.len(),
        failures.join("\n")
    );
    agreeing
}

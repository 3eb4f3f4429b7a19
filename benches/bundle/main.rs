//! The program `run` of `scripts/gpu-bundle`: it runs the self-test, the main job and every benchmark from
//! the folder that it lies in, and writes their figures as one JSON file.

mod jobs;
mod runner;

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::{Map, Value, json};

use self::runner::{Failure, Outcome, Runner};

const USAGE: &str = "usage: run [FIGURES.json]
Checks and measures the best GPU, within ten minutes. WGPU_ADAPTER_NAME chooses another.";

type Part = (&'static str, fn(&Runner) -> Outcome<Value>);

/// Memory should limit these, once a frame is too large for a cache and for the start of a kernel to count.
const LIGHT_STEPS: [&str; 9] = [
    "cast",
    "invert",
    "colormap",
    "flip",
    "transpose",
    "gaussian:1",
    "median:3",
    "equalize",
    "statistics:z=0",
];

/// The most important come first, in case the time runs out.
const PARTS: [Part; 18] = [
    ("selftest", selftest),
    ("main job", jobs::main_job),
    ("main job in a window", jobs::main_job_in_a_window),
    ("headline jobs", jobs::headline_jobs),
    ("copy bandwidth", |runner| runner.figures("cineflow", &["bench", "copy"])),
    ("nodes", |runner| runner.figures("cineflow", &["bench", "nodes"])),
    ("sums and scans", |runner| runner.figures("cineflow", &["bench", "arrays"])),
    ("nodes on large frames", |runner| {
        runner.figures("cineflow", &[&["bench", "nodes", "--size", "4096x4096"], &LIGHT_STEPS[..]].concat())
    }),
    ("beamforming", |runner| runner.needs_data().and_then(|_| runner.figures("beamforming", &[]))),
    ("reconstruction", |runner| runner.figures("reconstruction", &[])),
    ("networks", |runner| runner.figures("networks", &[])),
    ("rays", |runner| runner.figures("rays", &[])),
    ("arrays", |runner| runner.figures("arrays", &[])),
    ("fft beside peers", |runner| runner.figures("fft", &[])),
    ("fft", |runner| runner.figures("cineflow", &["bench", "fft"])),
    ("streaming", |runner| runner.figures("streaming", &[])),
    ("python", jobs::from_python),
    ("formats", |runner| {
        runner.figures("formats", if runner.needs_data().is_ok() { &[] } else { &["long-sequence"] })
    }),
];

fn selftest(runner: &Runner) -> Outcome<Value> {
    // Its report is wanted most when it fails.
    match runner.cineflow(&["selftest", "--json"]) {
        Err(Failure::Failed { problem, printed }) => Err(Failure::Failed {
            problem,
            printed: serde_json::from_str(printed.as_str().unwrap_or_default()).unwrap_or(printed),
        }),
        outcome => Ok(serde_json::from_str(&outcome?)?),
    }
}

fn run(path: PathBuf) -> Outcome<bool> {
    let runner = Runner::new()?;
    let (mut parts, mut is_good) = (Map::new(), true);
    for (name, part) in PARTS {
        let started = runner.elapsed();
        let (result, reason, figures) = match part(&runner) {
            Ok(figures) => ("done", None, figures),
            Err(Failure::LeftOut(reason)) => ("left out", Some(reason), Value::Null),
            Err(Failure::Failed { problem, printed }) => ("failed", Some(problem), printed),
        };
        let seconds = (runner.elapsed() - started).as_secs();
        println!(
            "{name}: {result} after {seconds} s{}",
            reason.iter().flat_map(|reason| [": ", reason]).collect::<String>()
        );
        is_good &= result != "failed";
        parts.insert(
            name.into(),
            json!({"result": result, "reason": reason, "seconds": seconds, "figures": figures}),
        );
        // Each part is saved at once, so a driver that takes the machine down loses only the rest.
        let all = json!({"machine": runner.machine(), "seconds": runner.elapsed().as_secs(), "parts": parts});
        std::fs::write(&path, format!("{all:#}\n"))
            .map_err(|cause| format!("cannot write `{}`: {cause}", path.display()))?;
    }
    println!("The figures are in `{}`.", path.display());
    Ok(is_good)
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if arguments.len() > 1 || arguments.iter().any(|argument| argument.to_string_lossy().starts_with('-')) {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    }
    match run(arguments.first().map_or("figures.json".into(), PathBuf::from)) {
        Ok(is_good) => ExitCode::from(u8::from(!is_good)),
        Err(Failure::Failed { problem, .. } | Failure::LeftOut(problem)) => {
            eprintln!("error: {problem}");
            ExitCode::FAILURE
        }
    }
}

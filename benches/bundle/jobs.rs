//! The parts of a bundle's run that stream a heart recording through the command line.

use serde_json::{Value, json};

use crate::runner::{Failure, Outcome, Runner, TIME_PER_CASE, json_lines};

const MAIN_JOB: [&str; 4] = ["colormap:name=red-blue", "--loop", "--fps", "40"];
const ROUNDS: usize = 5;

const COLORS: &str = "colormap:name=red-blue";
const CHAIN: &str =
    "cast:to=f32 gaussian:sigma=1.5,size=7 clip:min=20,max=200 threshold:min=100 colormap:name=hot";
const SECTOR: &str = "dynamic-range:gain=10,range=60 \
                      scan-convert:width=800,height=600,depth-min=0,depth-max=120,angle-min=-35,angle-max=35";
const FLIPS: &str = "flip flip flip flip flip flip flip flip flip";

/// The cases of `docs/performance.md`: a name, the arguments that make its frames, and its steps.
const HEADLINE_JOBS: [(&str, &str, &str); 7] = [
    ("lut-480", "resize:width=640,height=480 --frames 600", COLORS),
    ("lut-1080", "resize:width=1920,height=1080 --frames 120", COLORS),
    ("lut-480-zlib", "resize:width=640,height=480 --frames 400 --compress", COLORS),
    ("chain", "resize:width=640,height=480 --frames 120", CHAIN),
    ("nlm", "resize:width=640,height=480 --frames 60", "non-local-means:patch=3,window=11,h=0.15"),
    ("scan-convert", "resize:width=128,height=512 expr:code=v*70/255-70,to=f32 --frames 200", SECTOR),
    ("overhead", "resize:width=16,height=16 --frames 2000", FLIPS),
];

/// The real recording, if the bundle has it.
fn heart(runner: &Runner) -> String {
    runner
        .needs_data()
        .map_or("simulated:heart".into(), |data| data.join("cine/US-2D_#.mhd").display().to_string())
}

/// Runs `cineflow run`, and gives its report.
fn reported(runner: &Runner, input: &str, arguments: &[&str]) -> Outcome<Value> {
    runner.cineflow(&[&["run", input, "--report", "report.json"], arguments].concat())?;
    Ok(serde_json::from_slice(&std::fs::read(runner.scratch("report.json"))?)?)
}

/// The bytes that follow the header of a `.npy` file, which ends with the first line break.
fn pixels(runner: &Runner, name: &str) -> Outcome<Vec<u8>> {
    let bytes = std::fs::read(runner.scratch(name))?;
    Ok(bytes.get(10..).unwrap_or_default().splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default().into())
}

pub fn main_job(runner: &Runner) -> Outcome<Value> {
    // With no step, the frames are copied on the host.
    reported(runner, &heart(runner), &["--loop", "--frames", "120", "-o", "gray.npy"])?;
    let report = reported(
        runner,
        &heart(runner),
        &[&MAIN_JOB[..], &["--frames", "120", "-o", "colors.npy"]].concat(),
    )?;
    let color = |gray: u8| if gray > 128 { [gray, 0, 0] } else { [0, 0, gray] };
    let expected: Vec<u8> = pixels(runner, "gray.npy")?.into_iter().flat_map(color).collect();
    match !expected.is_empty() && pixels(runner, "colors.npy")? == expected {
        true => Ok(json!({"exact_pixels": expected.len() / 3, "report": report})),
        false => Err(Failure::Failed {
            problem: "its pixels are not those of the color table".into(),
            printed: report,
        }),
    }
}

pub fn main_job_in_a_window(runner: &Runner) -> Outcome<Value> {
    if ["DISPLAY", "WAYLAND_DISPLAY"]
        .iter()
        .all(|name| std::env::var_os(name).is_none_or(|value| value.is_empty()))
    {
        return Err(Failure::LeftOut("there is no display".into()));
    }
    reported(runner, &heart(runner), &[&MAIN_JOB[..], &["--frames", "200"]].concat())
}

/// Writes numbered frames into a folder, calls `measure` with their pattern, and removes them.
fn with_frames(
    runner: &Runner,
    making: &str,
    measure: impl FnOnce(&str) -> Outcome<Value>,
) -> Outcome<Value> {
    const PATTERN: &str = "frames/f_#.mhd";
    std::fs::create_dir_all(runner.scratch("frames"))?;
    let arguments: Vec<&str> = making.split(' ').chain(["--loop", "-o", PATTERN]).collect();
    let figures = reported(runner, &heart(runner), &arguments).and_then(|_| measure(PATTERN));
    std::fs::remove_dir_all(runner.scratch("frames"))?;
    figures
}

pub fn headline_jobs(runner: &Runner) -> Outcome<Value> {
    let measure = |(name, making, steps): (&str, &str, &str)| {
        let arguments: Vec<&str> = steps.split_whitespace().chain(["-o", "null"]).collect();
        with_frames(runner, making, |pattern| {
            let rate = |_| Ok(reported(runner, pattern, &arguments)?["fps"].as_f64().unwrap_or(f64::NAN));
            let deadline = runner.elapsed() + TIME_PER_CASE;
            let rounds = (0..ROUNDS).take_while(|_| runner.elapsed() < deadline);
            let mut rates = rounds.map(rate).collect::<Outcome<Vec<f64>>>()?;
            rates.sort_by(f64::total_cmp);
            Ok(json!({"case": name, "fps": rates.get(rates.len() / 2)}))
        })
    };
    HEADLINE_JOBS.into_iter().map(measure).collect()
}

pub fn from_python(runner: &Runner) -> Outcome<Value> {
    if runner.output("python3", &["-c", "import sys, numpy; assert sys.version_info >= (3, 11)"]).is_err() {
        return Err(Failure::LeftOut("the machine has no Python 3.11 with NumPy".into()));
    }
    let script = runner.root.join("benches/python.py").display().to_string();
    with_frames(runner, HEADLINE_JOBS[0].1, |pattern| {
        json_lines(&runner.output("python3", &["-P", &script, pattern, "--json"])?)
    })
}

//! How fast the device copies its own memory. No kernel that reads and writes as much can be faster.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Printer;
use crate::gpu::{Recorder, Role};
use crate::{DType, Gpu, ImageSpec, Kernel, Result};

/// The source and its copy are together several times as large as the last cache of a GPU, or of a CPU.
const BYTES_ON_GPU: usize = 256 << 20;
const BYTES_ON_CPU: usize = 128 << 20;
const ROW_BYTES: usize = 16 << 10;

/// Some GPUs compress memory that is all alike.
const NOISE: &str =
    "fn pixel(at: vec3<i32>) -> u32 { let h = output_index(at) * 0x9e3779b9u; return h ^ (h >> 15u); }";
const COPY: &str =
    "fn thread(q: u32) { let v = load4_original(q); store4_output(q, v[0], v[1], v[2], v[3]); }";

const TIME_PER_CASE: Duration = Duration::from_millis(300);
const MIN_ROUNDS: usize = 3;
/// In a round this long, the one wait at its end hardly counts.
const LONG_ROUND: Duration = Duration::from_millis(20);

/// The headings of [`Traffic::columns`].
pub(super) const COLUMNS: &str = "      GB/s  of copy";

/// Rates count the bytes that are read and those that are written, in GB/s.
#[derive(Clone, Copy)]
pub(super) struct Bandwidth {
    /// The size of what was copied.
    pub bytes: usize,
    by_command: f64,
    by_kernel: f64,
}

/// What some work reads and writes, beside the device's bandwidth.
pub(super) struct Traffic {
    bytes: Option<usize>,
    rate: Option<f64>,
    copy_rate: f64,
}

impl Bandwidth {
    /// `gpu` must be the current device.
    pub fn measure(gpu: &Gpu) -> Result<Self> {
        let mut bytes = gpu.schedule().choose(BYTES_ON_GPU, BYTES_ON_CPU);
        while bytes > ROW_BYTES && bytes as u64 > gpu.max_binding_bytes() {
            bytes /= 2;
        }
        let spec = ImageSpec::new(ROW_BYTES / 4, bytes / ROW_BYTES, DType::U32);
        let original = Kernel::pixel(NOISE).run(spec)?;
        let by_command = least_seconds(gpu, || {
            let mut recorder = Recorder::new(gpu);
            recorder.duplicate(original.storage(), Role::Device)?;
            recorder.submit().map(drop)
        })?;
        let kernel = Kernel::threads(COPY, spec.pixels() / 4).bind("original", &original);
        let by_kernel = least_seconds(gpu, || kernel.clone().run(spec).map(drop))?;
        Ok(Self { bytes, by_command: rate(2 * bytes, by_command), by_kernel: rate(2 * bytes, by_kernel) })
    }

    fn best(self) -> f64 {
        self.by_command.max(self.by_kernel)
    }

    pub fn print(self, printer: Printer) {
        let Self { bytes, by_command, by_kernel } = self;
        let text = format!(
            "Copy bandwidth: {:.1} GB/s, read plus written. A copy command moves {} MiB at {by_command:.1} GB/s, \
             and a kernel at {by_kernel:.1}.",
            self.best(),
            bytes >> 20
        );
        let figures = json!({"copy_gb_per_s": self.best(), "bytes": bytes, "command_gb_per_s": by_command, "kernel_gb_per_s": by_kernel});
        printer.result(&text, &figures);
    }

    /// The traffic of work that must read and write so many `bytes`. Either number may be unknown.
    pub fn traffic(self, bytes: Option<usize>, seconds: Option<f64>) -> Traffic {
        let known = bytes.zip(seconds.filter(|seconds| *seconds > 0.0));
        Traffic { bytes, rate: known.map(|(bytes, seconds)| rate(bytes, seconds)), copy_rate: self.best() }
    }
}

impl Traffic {
    fn share(&self) -> Option<f64> {
        self.rate.map(|rate| rate / self.copy_rate)
    }

    pub fn columns(&self) -> String {
        match self.rate.zip(self.share()) {
            Some((rate, share)) => format!("{rate:10.2}{:8.1}%", 100.0 * share),
            None => format!("{:>10}{:>9}", "-", "-"),
        }
    }

    /// Adds its figures to those of a JSON object.
    pub fn added_to(&self, mut figures: Value) -> Value {
        figures["bytes"] = json!(self.bytes);
        figures["gb_per_s"] = json!(self.rate);
        figures["copy_gb_per_s"] = json!(self.copy_rate);
        figures["share_of_copy"] = json!(self.share());
        figures
    }
}

fn rate(bytes: usize, seconds: f64) -> f64 {
    bytes as f64 / seconds / 1e9
}

/// The time that the device takes for what `submit` gives it, in the best of several rounds.
pub(super) fn least_seconds(gpu: &Gpu, mut submit: impl FnMut() -> Result<()>) -> Result<f64> {
    // The first call compiles and allocates.
    submit().and_then(|()| gpu.wait())?;
    let (mut least, mut calls, mut rounds, started) = (f64::INFINITY, 1u32, 0, Instant::now());
    while rounds < MIN_ROUNDS || started.elapsed() < TIME_PER_CASE {
        let start = Instant::now();
        (0..calls).try_for_each(|_| submit()).and_then(|()| gpu.wait())?;
        let time = start.elapsed();
        least = least.min(time.as_secs_f64() / f64::from(calls));
        calls *= if time < LONG_ROUND { 2 } else { 1 };
        rounds += 1;
    }
    Ok(least)
}

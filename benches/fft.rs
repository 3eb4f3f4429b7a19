//! Times complex64 transforms beside gpyfft, SciPy on two workers, and cuFFT through CuPy where it
//! has a GPU, in one run on the same inputs.
//!
//! `scripts/bench fft [CASE]...`

mod figures;
mod peer;

use cineflow::array::{self as np, fft};
use cineflow::{DType, Gpu, Result};
use peer::{Peer, median_seconds};
use serde_json::json;

/// Debian's `python3-gpyfft` is for Debian's own interpreter.
const SYSTEM_PYTHON: &str = "/usr/bin/python3";

const CASES: &[(&str, &[usize], &[isize])] = &[
    ("1024x1024", &[1024, 1024], &[0, 1]),
    ("4x1024x1024", &[4, 1024, 1024], &[1, 2]),
    ("256x2048", &[256, 2048], &[0, 1]),
    ("256x2048-rows", &[256, 2048], &[1]),
    ("480x640", &[480, 640], &[0, 1]),
];

fn main() -> Result<()> {
    let (gpu, mut random) = (Gpu::shared()?, np::Generator::new(1));
    let (peer, system) = (Peer::start(None)?, Peer::start(Some(SYSTEM_PYTHON.into()))?);
    figures::heading(format_args!(
        "{}\nMedian milliseconds, out of place, with input and result on the device.\n\
         case           dispatches first call  cineflow    gpyfft  × gpyfft     SciPy   × SciPy      CuPy     error",
        gpu.adapter()
    ));
    for (name, shape, axes) in CASES.iter().filter(|(name, ..)| peer::is_wanted(name)) {
        let mut part = || random.uniform(-1.0, 1.0, shape, DType::F32);
        let input = np::asarray(np::complex(part(), part()))?;
        peer.share("x", &input).and_then(|()| system.share("x", &input))?;
        let run = || fft::fftn(&input, *axes).and_then(|_| gpu.wait());
        let (before, started) = (gpu.activity().dispatches, std::time::Instant::now());
        run()?;
        let (first, dispatches) = (started.elapsed().as_secs_f64() * 1e3, gpu.activity().dispatches - before);
        let code = format!("xp.fft.fftn(x, axes={axes:?})");
        let [ours, gpyfft, scipy, cupy] = peer::in_turns([
            &mut || median_seconds(run).map(Some),
            &mut || system.time("gpyfft", &format!("transform(*{axes:?})")),
            &mut || peer.time("scipy", &format!("scipy.fft.fftn(x, axes={axes:?}, workers=2)")),
            &mut || peer.time("cupy", &code),
        ])?;
        let error = peer.error(&fft::fftn(&input, *axes)?, &code)?;
        figures::show(
            format_args!(
                "{name:15}{dispatches:10}{first:11.0}{ours:10}{gpyfft:10}{:10}{scipy:10}{:10}{cupy:10}{error:10.1e}",
                gpyfft.over(ours),
                scipy.over(ours)
            ),
            json!({"case": name, "dispatches": dispatches, "first_call_ms": first, "ms": ours.value(),
                   "gpyfft_ms": gpyfft.value(), "scipy_ms": scipy.value(), "cupy_ms": cupy.value(), "error": error}),
        );
    }
    Ok(())
}

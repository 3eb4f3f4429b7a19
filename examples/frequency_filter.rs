//! Filters a recording in the frequency domain, live. A callback in WGSL weighs each frequency as
//! the forward transform stores it, from a table of its own.
//!
//! The left half of the window is the recording. The right half has less speckle and more contrast.
//!
//! `cargo run --release --example frequency_filter [RECORDING]`, with a gray recording

use cineflow::array::{self as np, ElementwiseKernel, fft};
use cineflow::{Array, ArrayFn, DType, FileStreamer, Node, Result, SimulatedHeart, Window};

/// The gain at 0, 0.02, 0.04, … cycles per pixel.
const GAINS: [f32; 8] = [1.0, 1.5, 1.4, 1.0, 0.5, 0.15, 0.0, 0.0];

const WEIGH: &str = "
fn gain(frequency: vec2<f32>) -> f32 {
    let at = min(length(frequency) / 0.02, 6.0);
    return mix(load_gains(u32(at)), load_gains(u32(at) + 1u), fract(at));
}";

fn filter(frame: &Array) -> Result<Array> {
    let &[height, width] = frame.shape() else {
        return Err(cineflow::Error::other("give a gray 2D recording"));
    };
    let spectrum = np::zeros(&[height, width / 2 + 1], DType::Complex64)?;
    let (across, down) = (fft::rfftfreq(width, 1.0, None)?, fft::fftfreq(height, 1.0, None)?.expand_dims(1)?);
    let weigh =
        ElementwiseKernel::new("point, x, y, gains: array", "point * gain(vec2(x, y))").preamble(WEIGH);

    let forward = fft::Plan::new(frame, &spectrum, ..)?.on_store(weigh, (across, down, GAINS))?;
    let back = fft::Plan::new(&spectrum, &frame.astype(DType::F32)?, ..)?;
    let filtered = np::clip(np::round(back.run(forward.run(frame))), 0, 255).astype(frame.dtype());
    np::concatenate([frame.into(), filtered], 1)
}

fn main() -> Result<()> {
    let view = ArrayFn::new(filter).then(Window::new());
    match std::env::args().nth(1) {
        Some(recording) => FileStreamer::open(recording)?.looping().fps(40.0).then(view).run()?,
        None => SimulatedHeart::new().fps(40.0).then(view).run()?,
    };
    Ok(())
}

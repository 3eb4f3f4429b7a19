//! An array expression as a streaming node: gain that rises with depth, then log compression.
//!
//! The flip, the expression and the colormap run as one kernel. The counts printed at the end show
//! two dispatches for each frame: that one, and the window's own.
//!
//! `cargo run --release --example array_node [RECORDING]`

use cineflow::array as np;
use cineflow::{Array, ArrayFn, Colormap, DType, FileStreamer, Flip, Node, Result, SimulatedHeart, Window};

fn compensate(frame: &Array) -> Result<np::Expression> {
    // This does not depend on the frame, so it is computed once.
    let gain = np::exp(np::linspace(0.0, 0.8, frame.shape()[0], DType::F32)?.expand_dims(1));
    let compressed = np::log1p(frame * gain / 64) * 130;
    Ok(np::clip(compressed, 0, 255).astype(DType::U8))
}

fn main() -> Result<()> {
    let view = Flip::x().then(ArrayFn::new(compensate)).then(Colormap::named("inferno")?).then(Window::new());
    let report = match std::env::args().nth(1) {
        Some(recording) => FileStreamer::open(recording)?.looping().fps(40.0).then(view).run()?,
        None => SimulatedHeart::new().fps(40.0).then(view).run()?,
    };
    println!("{} frames, {} dispatches", report.frames, report.dispatches);
    Ok(())
}

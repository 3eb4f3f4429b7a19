//! Times the rotating disk's 32 frames beside PyMUST, whose matrix is built beforehand.
//!
//! `CINEFLOW_DATA=FOLDER scripts/bench beamforming`

mod figures;
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod peer;

use cineflow::frame::AnyImage;
use cineflow::*;
use peer::{Peer, median_seconds};
use serde_json::json;

const BEAMFORM: &str = "beamform:x-min=-12.5,x-max=12.5,z-min=10,z-max=35,width=251,height=251,f-number=1";
const FRAMES: u64 = 32;

fn pipeline(source: Pipeline, steps: &str) -> Result<Pipeline> {
    steps.split_whitespace().try_fold(source, |pipeline, step| pipeline.step(&Registry::default(), step))
}

/// A copy in host memory, so that each run uploads it anew.
fn fresh(frame: &Image) -> Result<ChannelData> {
    let (spec, acquisition) = (*frame.spec(), frame.spec().acquisition().ok_or(Error::Ended)?);
    let copy = match spec.dtype() {
        DType::I16 => Image::new(spec, frame.read::<i16>()?.to_vec()),
        _ => Image::new(spec, frame.read::<f32>()?.to_vec()),
    };
    ChannelData::new(copy?, acquisition)
}

/// Times from host memory to `count` results there. The graph keeps running, so that its tables,
/// like PyMUST's matrix, are built once.
fn timer(frames: Vec<Image>, steps: &str, count: u64) -> Result<impl FnMut() -> Result<Option<f64>> + use<>> {
    let ((input, queue), (done, results)) = (std::sync::mpsc::channel(), std::sync::mpsc::channel());
    let source = Pipeline::new(Generate::new(move |_| Ok(queue.recv().ok())));
    let sink = ForEach::new(move |_: Frame<AnyImage>| done.send(()).map_err(Error::other));
    let graph = pipeline(source, steps)?.end(sink)?;
    std::thread::spawn(move || graph.run().inspect_err(|error| eprintln!("{error}")));
    let once = move || {
        frames.iter().try_for_each(|frame| input.send(fresh(frame)?).map_err(Error::other))?;
        (0..count).try_for_each(|_| results.recv().map_err(Error::other))
    };
    once()?;
    Ok(move || median_seconds(&once).map(Some))
}

fn main() -> Result<()> {
    let data = std::env::var_os("CINEFLOW_DATA")
        .ok_or_else(|| Error::other("set CINEFLOW_DATA to the data folder"))?;
    let path =
        std::path::absolute(std::path::Path::new(&data).join("rf/PWI_disk.npy")).map_err(Error::other)?;
    let after = |steps: &str| {
        let (keep, kept) = std::sync::mpsc::channel();
        let sink =
            ForEach::new(move |frame: Frame<AnyImage>| keep.send(Image::clone(&frame)).map_err(Error::other));
        pipeline(Pipeline::new(FileStreamer::open(&path)?.channel_data()?), steps)?.end(sink)?.run()?;
        Ok::<_, Error>(kept.iter().collect::<Vec<_>>())
    };
    let (peer, chain) =
        (Peer::start(None)?, format!("demodulate {BEAMFORM} doppler:ensemble={FRAMES},smooth=5"));
    let [by_frame, stacked, theirs, sum_by_frame, sum_stacked, product] = peer::in_turns([
        &mut timer(after("")?, &chain, 1)?,
        &mut timer(after("")?, &format!("ensemble:{FRAMES} {chain}"), 1)?,
        &mut || peer.time("pymust", &format!("disk({path:?}).chain()")),
        &mut timer(after("demodulate")?, BEAMFORM, FRAMES)?,
        &mut timer(after(&format!("ensemble:{FRAMES} demodulate"))?, BEAMFORM, 1)?,
        &mut || peer.time("pymust", &format!("disk({path:?}).product()")),
    ])?;
    figures::heading(format_args!(
        "{}\nMedian milliseconds for {FRAMES} frames onto 251x251 points.\n\
         job               PyMUST  by frame  × PyMUST  ensemble  × PyMUST",
        Gpu::shared()?.adapter()
    ));
    for (name, theirs, ours, stacked) in
        [("RF to Doppler", theirs, by_frame, stacked), ("delay and sum", product, sum_by_frame, sum_stacked)]
    {
        figures::show(
            format_args!(
                "{name:14}{theirs:10}{ours:10}{:10}{stacked:10}{:10}",
                theirs.over(ours),
                theirs.over(stacked)
            ),
            json!({"case": name, "pymust_ms": theirs.value(), "by_frame_ms": ours.value(), "ensemble_ms": stacked.value()}),
        );
    }
    let millions = peer::Figure::of(251.0 * 251.0 * FRAMES as f64 / 1e3).over(sum_stacked);
    figures::show(
        format_args!("{millions} million points a second"),
        json!({"case": "rate of delay and sum", "million_points_per_s": millions.value()}),
    );
    Ok(())
}

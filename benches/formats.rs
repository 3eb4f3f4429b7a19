//! Decodes a JPEG cine beside pydicom, and streams a long compressed sequence while it watches memory.
//!
//! `CINEFLOW_DATA=FOLDER scripts/bench formats [jpeg-cine] [long-sequence]`

mod figures;
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod peer;

use std::path::Path;
use std::time::Instant;

use cineflow::{
    Colormap, Error, FileStreamer, FileWriter, ForEach, Frame, Generate, Image, Node, Result, array as np,
};
use peer::{Peer, median_seconds};
use serde_json::json;

/// Of noise, which does not shrink, so the file has over 5 GB too.
const LONG_FRAMES: u64 = 17_000;

fn discard() -> ForEach<Image> {
    ForEach::new(|_: Frame<Image>| Ok(()))
}

fn jpeg_cine() -> Result<()> {
    let data = std::env::var_os("CINEFLOW_DATA")
        .ok_or_else(|| Error::other("set CINEFLOW_DATA to the data folder"))?;
    let path =
        std::path::absolute(Path::new(&data).join("dicom/examples_ybr_color.dcm")).map_err(Error::other)?;
    let peer = Peer::start(None)?;
    let by =
        |plugin: &str| peer.time("pydicom", &format!("pixel_array({path:?}, decoding_plugin='{plugin}')"));
    let [ours, pillow, libjpeg] = peer::in_turns([
        &mut || median_seconds(|| FileStreamer::open(&path)?.then(discard()).run().map(drop)).map(Some),
        &mut || by("pillow"),
        &mut || by("pylibjpeg"),
    ])?;
    figures::show(
        format_args!(
            "JPEG cine, from its name to all frames as RGB: {ours} ms\n  \
             pydicom with Pillow {pillow} ms ({}×), with pylibjpeg {libjpeg} ms ({}×)",
            pillow.over(ours),
            libjpeg.over(ours)
        ),
        json!({"case": "jpeg-cine", "ms": ours.value(), "pillow_ms": pillow.value(), "pylibjpeg_ms": libjpeg.value()}),
    );
    Ok(())
}

fn long_sequence() -> Result<()> {
    let folder = tempfile::tempdir().map_err(Error::other)?;
    let path = folder.path().join("long.igs.mha");
    let noise = np::Generator::new(1).integers(0, 256, &[480, 640], cineflow::DType::U8);
    let noise = Image::from_array(noise)?;
    Generate::new(move |_| Ok(Some(noise.clone())))
        .length(LONG_FRAMES)
        .then(FileWriter::create(&path)?.compressed())
        .run()?;
    let started = Instant::now();
    let report = FileStreamer::open(&path)?.then(Colormap::named("viridis")?).then(discard()).run()?;
    let (frames, seconds, peak) =
        (report.frames, started.elapsed().as_secs_f64(), figures::memory_mib("VmHWM"));
    let gigabytes = path.metadata().map_err(Error::other)?.len() as f64 / 1e9;
    figures::show(
        format_args!(
            "{frames} frames from {gigabytes:.2} GB of zlib, through a colormap: {seconds:.1} s\n  \
             peak memory, with the writing: {peak:.0} MiB"
        ),
        json!({"case": "long-sequence", "frames": frames, "gigabytes": gigabytes, "seconds": seconds, "peak_mib": peak}),
    );
    Ok(())
}

fn main() -> Result<()> {
    if peer::is_wanted("jpeg-cine") {
        jpeg_cine()?;
    }
    if peer::is_wanted("long-sequence") {
        long_sequence()?;
    }
    Ok(())
}

//! Times two U-Nets on our own engine, beside ONNX Runtime and PyTorch. Inputs and results stay on each one's device.
//!
//! `CINEFLOW_DATA=FOLDER scripts/bench networks [CASE]...`

mod figures;
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod peer;

use std::path::{Path, PathBuf};

use cineflow::frame::AnyImage;
use cineflow::network::{Engine, Model};
use cineflow::*;
use peer::{Peer, is_wanted, median_seconds};
use serde_json::json;

/// A round streams so many frames, so that they overlap as they do in a recording.
const FRAMES: usize = 8;

/// Drops the labels where they are, and says that it has.
struct Done(std::sync::mpsc::Sender<()>);

impl Process for Done {
    type Ports = SinkPorts<AnyImage>;

    fn describe(&self) -> Description<Self> {
        Description::default().on_device()
    }

    fn process(&mut self, _: &mut Context, _: Self::Ports) -> Result<()> {
        self.0.send(()).map_err(Error::other)
    }
}

/// Times one frame of `segment` in a graph that keeps running.
fn timer(model: &Model, frame: Image) -> Result<impl FnMut() -> Result<Option<f64>> + use<>> {
    let ((input, queue), (done, results)) = (std::sync::mpsc::channel(), std::sync::mpsc::channel());
    let source = Generate::new(move |_| Ok(queue.recv().ok()));
    let graph = source.then(Segment::of(model).engine(Engine::Gpu)).then(Done(done));
    std::thread::spawn(move || graph.run().inspect_err(|error| eprintln!("{error}")));
    let round = move || {
        (0..FRAMES).try_for_each(|_| input.send(frame.clone()).map_err(Error::other))?;
        (0..FRAMES).try_for_each(|_| results.recv().map_err(Error::other))?;
        Gpu::shared()?.wait()
    };
    round()?;
    Ok(move || median_seconds(&round).map(|seconds| Some(seconds / FRAMES as f64)))
}

fn measure(peer: &Peer, name: &str, path: &Path, side: usize) -> Result<()> {
    let (model, path) = (Model::open(path)?, std::path::absolute(path).map_err(Error::other)?);
    let frame = Image::from_vec(side, side, (0..side * side).map(|pixel| (pixel * 7 % 251) as u8).collect())?;
    let [ours, runtime, torch] = peer::in_turns([
        &mut timer(&model, frame)?,
        &mut || peer.time("onnxruntime", &format!("session({path:?})()")),
        &mut || if name == "unet-256" { peer.time("torch", "unet()") } else { Ok(None) },
    ])?;
    figures::show(
        format_args!(
            "{name:10}{ours:10}{runtime:14}{torch:10}{:16}{:11}",
            runtime.over(ours),
            torch.over(ours)
        ),
        json!({"case": name, "cineflow_ms": ours.value(), "onnxruntime_ms": runtime.value(), "pytorch_ms": torch.value()}),
    );
    Ok(())
}

fn main() -> Result<()> {
    let named = |variable: &str| std::env::var_os(variable).map(PathBuf::from);
    let unet = named("CINEFLOW_UNET").ok_or_else(|| Error::other("run this with scripts/bench"))?;
    let spine = named("CINEFLOW_DATA").unwrap_or_default().join("models/SagittalSpine_05.onnx");
    let peer = Peer::start(None)?;
    figures::heading(format_args!(
        "{}\nMedian milliseconds for each frame.\ncase        cineflow  ONNX Runtime   PyTorch  × ONNX Runtime  × PyTorch",
        Gpu::shared()?.adapter()
    ));
    for (name, path, side) in [("unet-256", unet, 256), ("unet-128", spine, 128)] {
        match path.exists() {
            _ if !is_wanted(name) => {}
            true => measure(&peer, name, &path, side)?,
            false => figures::heading(format_args!("{name} needs the public data in CINEFLOW_DATA")),
        }
    }
    Ok(())
}

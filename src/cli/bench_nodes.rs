//! `cineflow bench nodes`: times each node's example on the simulated heart or vessel.
//!
//! The steps before the node run beforehand, and their results are replayed. The time is that of a
//! steady stream into host memory, as with `-o null`.

use std::time::{Duration, Instant};

use serde_json::json;

use super::arguments::NodeCases;
use super::sinks;
use crate::frame::AnyImage;
use crate::graph::NodeInfo;
use crate::{
    BeamData, ChannelData, Context, DType, Error, FilterPorts, Generate, Gpu, Image, ImageSpec, Kind, Labels,
    Node, Pipeline, Process, Registry, Report, Resize, Result, SimulatedEchoes, SimulatedHeart, VectorField,
};

const SIZE: [u32; 2] = [640, 480];
const FRAMES: u64 = 12;
/// So many pulses are enough for two ensembles of any example.
const PULSES: u64 = 64;
const TIME_PER_NODE: Duration = Duration::from_millis(500);

/// Hands `print` each line as soon as it is known.
pub(super) fn run(wanted: &NodeCases, gpu: &Gpu, mut print: impl FnMut(&str)) -> Result<()> {
    let registry = Registry::default();
    let examples = registry.nodes().filter_map(|(_, node)| node.example());
    let mut cases: Vec<&str> = wanted.steps.iter().map(String::as_str).collect();
    for case in &mut cases {
        let named = registry.nodes().map(|(_, node)| node).find(|node| node.name() == *case);
        *case = named.and_then(NodeInfo::example).unwrap_or(case);
    }
    cases.extend(examples.filter(|_| wanted.steps.is_empty()));
    let heart = SimulatedHeart::new().limit(FRAMES).then(Resize::new(SIZE[0], SIZE[1]));
    let frames = collected(Pipeline::new(heart), gpu)?;
    let echoes = collected(Pipeline::new(SimulatedEchoes::vessel().limit(PULSES)), gpu)?;
    let inputs = format!("{}, or channel data of {}", frames[0].spec(), echoes[0].spec());
    if !wanted.json {
        print(&format!("{inputs}, on {}\n      ms  dispatches  step\n", gpu.adapter()));
    }
    let line = |case: &str, frames: &[Image]| {
        let (step, report) = timed(case, frames, gpu)?;
        let (ms, dispatches) = (1e3 / report.fps, report.dispatches as f64 / report.frames as f64);
        Ok::<_, Error>(match wanted.json {
            true => format!("{}\n", json!({"step": step, "ms": ms, "dispatches": dispatches})),
            false => format!("{ms:8.2}{dispatches:12.0}  {step}\n"),
        })
    };
    cases.into_iter().try_for_each(|case| {
        if registry.takes::<ChannelData>(case.trim().split([' ', ':']).next().unwrap_or_default()) {
            return line(case, &echoes).map(|line| print(&line));
        }
        let outcome = match line(case, &frames) {
            // Some nodes take only volumes.
            Err(error) if matches!(error.cause(), Error::PortMismatch { .. }) => {
                line(case, &[stacked(&frames)?]).or(Err(error))
            }
            outcome => outcome,
        };
        outcome.map(|line| print(&line))
    })
}

fn stacked(frames: &[Image]) -> Result<Image> {
    let pixels = frames.iter().map(|frame| Ok(frame.read::<u8>()?.to_vec())).collect::<Result<Vec<_>>>()?;
    Image::new(
        ImageSpec::new(SIZE[0] as usize, SIZE[1] as usize, DType::U8).with_depth(frames.len()),
        pixels.concat(),
    )
}

/// The frames in turn, for at least [`FRAMES`] of them, all of them, and this `time`.
fn replay(frames: &[Image], time: Duration) -> Pipeline {
    let (is_raw, frames, mut started) = (frames[0].spec().acquisition().is_some(), frames.to_vec(), None);
    let mut next = move |index: u64| {
        let goes_on = started.get_or_insert_with(Instant::now).elapsed() < time
            || index < FRAMES.max(frames.len() as u64);
        goes_on.then(|| frames[index as usize % frames.len()].clone())
    };
    match is_raw {
        true => Pipeline::new(Generate::new(move |index| next(index).map(ChannelData::of).transpose())),
        false => Pipeline::new(Generate::new(move |index| Ok(next(index)))),
    }
}

/// Copies of the results, because a buffer that the host has mapped cannot be bound again.
fn collected(pipeline: Pipeline, gpu: &Gpu) -> Result<Vec<Image>> {
    let copy = |image: AnyImage| {
        let bytes = image.array().read_bytes()?;
        Image::filled(*image.spec(), |copy| {
            copy.copy_from_slice(&bytes);
            Ok(())
        })
    };
    sinks::results(pipeline, gpu)?.into_iter().map(copy).collect()
}

/// Sends these results in turn, as the kind that the function makes.
struct Replay<K>(Vec<Image>, fn(Image) -> Result<K>);

impl<K: Kind> Process for Replay<K> {
    type Ports = FilterPorts<AnyImage, K>;

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        context.send(ports.output, self.1(self.0[context.stamp().index() as usize % self.0.len()].clone())?)
    }
}

/// The last step of the `case`, and the report of its timed run.
fn timed<'a>(case: &'a str, frames: &[Image], gpu: &Gpu) -> Result<(&'a str, Report)> {
    let mut registry = Registry::default();
    let (before, step) = case.trim().rsplit_once(' ').unwrap_or(("", case));
    let mut steps = vec![step];
    // Its inputs are all made from the same frames, so the whole chain is timed.
    if step.starts_with("color-flow") {
        steps = case.split_whitespace().collect();
    } else if !before.is_empty() {
        let source = replay(frames, Duration::ZERO);
        let earlier =
            before.split_whitespace().try_fold(source, |pipeline, step| pipeline.step(&registry, step))?;
        let (is_labels, is_vectors) = (earlier.sends::<Labels>(), earlier.sends::<VectorField>());
        let (is_channels, is_beams) = (earlier.sends::<ChannelData>(), earlier.sends::<BeamData>());
        match collected(earlier, gpu)? {
            results if is_channels => registry.register(move || Replay(results.clone(), ChannelData::of)),
            results if is_beams => registry.register(move || Replay(results.clone(), BeamData::new)),
            results if is_labels => registry.register(move || Replay(results.clone(), Labels::new)),
            results if is_vectors => registry.register(move || Replay(results.clone(), VectorField::new)),
            results => registry.register(move || Replay(results.clone(), Ok)),
        };
        steps.insert(0, "replay");
    }
    let run = |time: Duration| {
        let pipeline =
            steps.iter().try_fold(replay(frames, time), |pipeline, step| pipeline.step(&registry, step))?;
        let mut graph = pipeline.discard()?;
        graph.set_gpu(gpu.clone());
        graph.run()
    };
    // The first run compiles the kernels and fills the pool.
    Ok((step, run(Duration::ZERO).and_then(|_| run(TIME_PER_NODE))?))
}

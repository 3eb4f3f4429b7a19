//! `cineflow bench nodes`: times each node's example on the simulated heart or vessel.
//!
//! The steps before the node run beforehand, and their results are replayed. The time is that of a
//! steady stream into host memory, as with `-o null`. The share of the copy bandwidth comes from the
//! device's own clock instead, which leaves out the transfers and the host.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde_json::json;

use super::Printer;
use super::bandwidth::{Bandwidth, COLUMNS};
use crate::cli::arguments::NodeCases;
use crate::cli::sinks;
use crate::frame::AnyImage;
use crate::graph::NodeInfo;
use crate::{
    BeamData, ChannelData, Context, DType, Error, FilterPorts, ForEach, Frame, Generate, Gpu, Image,
    ImageSpec, Kind, Labels, Node, Pipeline, Process, Registry, Resize, Result, SimulatedEchoes,
    SimulatedHeart, VectorField,
};

const SIZE: [u32; 2] = [640, 480];
const FRAMES: u64 = 12;
/// So many pulses are enough for two ensembles of any example.
const PULSES: u64 = 64;
const TIME_PER_NODE: Duration = Duration::from_millis(500);
const TIME_FOR_KERNELS: Duration = Duration::from_millis(200);

const LEGEND: &str = "\
`ms` is the time for each frame of a stream into host memory, and `kernels` the device's time for each result.
GB/s is what a node must read and write in that time, and `of copy` is that over the copy bandwidth. Heavy arithmetic
keeps it low. Small frames fit a cache, but take hardly longer than starting a kernel; try --size 4096x4096.";

/// What the run of one step showed.
struct Timing {
    ms: f64,
    dispatches: f64,
    /// The time of the kernels for each result, if the device has a clock and the step has kernels.
    kernel_seconds: Option<f64>,
    /// What they must read and write for it, if that is known.
    bytes: Option<usize>,
}

pub(super) fn run(wanted: &NodeCases, gpu: &Gpu, copy: Bandwidth, printer: Printer) -> Result<()> {
    let registry = Registry::default();
    // A network's time is its model's, which the user must name.
    let needs_no_model = |node: &&NodeInfo| node.parameters().iter().all(|known| known.name() != "model");
    let examples =
        registry.nodes().map(|(_, node)| node).filter(needs_no_model).filter_map(NodeInfo::example);
    let mut cases: Vec<&str> = wanted.steps.iter().map(String::as_str).collect();
    for case in &mut cases {
        let named = registry.nodes().map(|(_, node)| node).find(|node| node.name() == *case);
        *case = named.and_then(NodeInfo::example).unwrap_or(case);
    }
    cases.extend(examples.filter(|_| wanted.steps.is_empty()));
    let [width, height] = wanted.size.unwrap_or(SIZE);
    let heart = SimulatedHeart::new().limit(FRAMES).then(Resize::new(width, height));
    let frames = collected(Pipeline::new(heart), gpu)?;
    let echoes = collected(Pipeline::new(SimulatedEchoes::vessel().limit(PULSES)), gpu)?;
    printer.heading(&format!(
        "Nodes on {}, or on channel data of {}.\n{LEGEND}\n      ms  dispatches   kernels{COLUMNS}  step",
        frames[0].spec(),
        echoes[0].spec()
    ));
    let line = |case: &str, frames: &[Image]| {
        let (step, Timing { ms, dispatches, kernel_seconds, bytes }) = timed(case, frames, gpu)?;
        let (kernel_ms, traffic) =
            (kernel_seconds.map(|time| time * 1e3), copy.traffic(bytes, kernel_seconds));
        let kernels = kernel_ms.map_or("-".into(), |time| format!("{time:.3}"));
        printer.result(
            &format!("{ms:8.2}{dispatches:12.0}{kernels:>10}{}  {step}", traffic.columns()),
            &traffic
                .added_to(json!({"step": step, "ms": ms, "dispatches": dispatches, "kernel_ms": kernel_ms})),
        );
        Ok::<_, Error>(())
    };
    cases.into_iter().try_for_each(|case| {
        if registry.takes::<ChannelData>(case.trim().split([' ', ':']).next().unwrap_or_default()) {
            return line(case, &echoes);
        }
        match line(case, &frames) {
            // Some nodes take only volumes.
            Err(error) if matches!(error.cause(), Error::PortMismatch { .. }) => {
                line(case, &[stacked(&frames)?]).or(Err(error))
            }
            outcome => outcome,
        }
    })
}

fn stacked(frames: &[Image]) -> Result<Image> {
    let pixels = frames.iter().map(|frame| Ok(frame.read::<u8>()?.to_vec())).collect::<Result<Vec<_>>>()?;
    Image::new(
        ImageSpec::new(frames[0].spec().width(), frames[0].spec().height(), DType::U8)
            .with_depth(frames.len()),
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

/// The last step of the `case`, and how it ran.
fn timed<'a>(case: &'a str, frames: &[Image], gpu: &Gpu) -> Result<(&'a str, Timing)> {
    let mut registry = Registry::default();
    let (before, step) = case.trim().rsplit_once(' ').unwrap_or(("", case));
    let (mut steps, source_bytes) = (vec![step], frames[0].spec().bytes());
    let mut input_bytes = Some(source_bytes);
    // These need more than the results of the steps before, so the whole chain is timed.
    if ["color-flow", "reconstruct", "stitch"].iter().any(|name| step.starts_with(name)) {
        (steps, input_bytes) = (case.split_whitespace().collect(), None);
    } else if !before.is_empty() {
        let source = replay(frames, Duration::ZERO);
        let earlier =
            before.split_whitespace().try_fold(source, |pipeline, step| pipeline.step(&registry, step))?;
        let (is_labels, is_vectors) = (earlier.sends::<Labels>(), earlier.sends::<VectorField>());
        let (is_channels, is_beams) = (earlier.sends::<ChannelData>(), earlier.sends::<BeamData>());
        let results = collected(earlier, gpu)?;
        let none = || {
            Error::invalid(format!("`{before}` gives no result for so few frames; ask it to gather fewer"))
        };
        input_bytes = Some(results.first().ok_or_else(none)?.spec().bytes());
        match results {
            results if is_channels => registry.register(move || Replay(results.clone(), ChannelData::of)),
            results if is_beams => registry.register(move || Replay(results.clone(), BeamData::new)),
            results if is_labels => registry.register(move || Replay(results.clone(), Labels::new)),
            results if is_vectors => registry.register(move || Replay(results.clone(), VectorField::new)),
            results => registry.register(move || Replay(results.clone(), Ok)),
        };
        steps.insert(0, "replay");
    }
    let result_bytes = Arc::new(OnceLock::new());
    let run = |time: Duration| {
        let pipeline =
            steps.iter().try_fold(replay(frames, time), |pipeline, step| pipeline.step(&registry, step))?;
        let noted = result_bytes.clone();
        let mut graph = match time.is_zero() && !pipeline.is_tabular() {
            true => pipeline.end(ForEach::new(move |result: Frame<AnyImage>| {
                noted.get_or_init(|| result.spec().bytes());
                Ok(())
            }))?,
            false => pipeline.discard()?,
        };
        graph.set_gpu(gpu.clone());
        graph.run()
    };
    // The first run compiles the kernels, fills the pool and shows how large a result is.
    let report = run(Duration::ZERO).and_then(|_| run(TIME_PER_NODE))?;
    let node =
        report.nodes.iter().find(|node| node.gpu_time_per_frame.is_some()).filter(|_| input_bytes.is_some());
    let bytes = node.zip(input_bytes).and_then(|(node, input)| {
        // A node that gathers an ensemble takes several frames for each result.
        let taken = input * node.frames_in.checked_div(node.frames_out)? as usize;
        least_bytes(step, taken, source_bytes, result_bytes.get().copied().unwrap_or(0))
    });
    // Where frames are gathered, one that was timed may have had only a part of the work.
    let node = node.filter(|node| bytes.is_some() || node.frames_in == node.frames_out);
    let mut kernel_time = node.and_then(|node| node.gpu_time_per_frame);
    // A run times few of its frames, so a disturbance in one would decide. The best of several runs counts.
    let started = Instant::now();
    while let Some(node) = node.filter(|_| started.elapsed() < TIME_FOR_KERNELS) {
        let again = run(Duration::ZERO)?.node(&node.name).and_then(|node| node.gpu_time_per_frame);
        kernel_time = kernel_time.into_iter().chain(again).min();
    }
    let kernel_seconds = kernel_time.map(|time| time.as_secs_f64());
    let dispatches = report.dispatches as f64 / report.frames as f64;
    Ok((step, Timing { ms: 1e3 / report.fps, dispatches, kernel_seconds, bytes }))
}

/// What a step must read and write for one result, given the bytes that it has `taken` for it, those of a frame
/// of the `source`, and those of the `result`. That is unknown if its parameters choose a region to read.
fn least_bytes(step: &str, taken: usize, source: usize, result: usize) -> Option<usize> {
    let read = match step.split(':').next().unwrap_or_default() {
        "m-mode" | "spectral-doppler" | "track-template" => return None,
        "statistics" if ["x=", "y=", "width=", "height="].iter().any(|key| step.contains(key)) => {
            return None;
        }
        "crop" | "slice" | "reslice" | "patches" | "merge-channels" => result,
        "arithmetic" | "blend" | "overlay" => taken + source,
        // They also read an earlier frame, or what they keep of the earlier ones.
        "block-matching" | "frame-difference" | "moving-average" | "persistence" | "running-max" => 2 * taken,
        _ => taken,
    };
    Some(read + result)
}

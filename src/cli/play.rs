//! The commands that build a pipeline: `run`, `demo` and `graph`.

use std::path::Path;

use super::arguments::{Demo, Drawing, Options, Run};
use super::input::{self, Use};
use super::{Failure, progress, sinks};
use crate::staged_file::StagedFile;
use crate::{
    ChannelData, Error, Gpu, Measurements, Pace, Pipeline, Registry, SimulatedEchoes, SimulatedHeart,
    TableWriter,
};

const DEMO_PICTURES: &str = "cineflow-demo/simulated_##.png";

const DEMO_PULSES: u64 = 64;

pub(super) fn run(run: &Run) -> Result<(), Failure> {
    let (options, output) = (&run.options, run.options.output.as_deref());
    let usage = Use {
        pace: pace(options),
        limit: options.frames,
        is_looping: run.is_looping,
        is_recorded: output.is_some_and(|output| !sinks::is_link(output)),
        is_tabulated: run.steps.is_empty() && output.is_some_and(TableWriter::writes),
    };
    let (pipeline, available) = input::open(&run.input, &usage)?;
    play(with_steps(pipeline, &run.steps)?, options, &run.input.input.display().to_string(), available)
}

pub(super) fn demo(demo: &Demo) -> Result<(), Failure> {
    let mut options = demo.options.clone();
    let steps =
        if demo.steps.is_empty() { vec!["colormap:name=red-blue".into()] } else { demo.steps.clone() };
    let first = steps[0].split(':').next().unwrap_or_default();
    let is_raw = Registry::default().takes::<ChannelData>(first);
    let simulated = |pace: Pace, limit: u64, is_looping: bool| {
        let (heart, vessel) =
            (SimulatedHeart::new().pace(pace).limit(limit), || SimulatedEchoes::vessel().pace(pace));
        let source = match is_looping {
            _ if is_raw => {
                Pipeline::new(vessel().limit(if is_looping { limit } else { limit.min(DEMO_PULSES) }))
            }
            true => Pipeline::new(heart.looping()),
            false => Pipeline::new(heart),
        };
        with_steps(source, &steps)
    };
    let is_printed = simulated(Pace::Automatic, 1, false)?.sends::<Measurements>();
    let is_headless = options.output.is_none() && !is_printed && !sinks::has_display();
    if is_headless {
        options.output = Some(DEMO_PICTURES.into());
    }
    let is_looping = !(is_printed || options.output.is_some()) || options.frames.is_some();
    let pipeline = simulated(pace(&options), options.frames.unwrap_or(u64::MAX), is_looping)?;
    play(pipeline, &options, if is_raw { "simulated vessel" } else { "simulated heart" }, None)?;
    if is_headless {
        let pictures = std::path::absolute(DEMO_PICTURES).unwrap_or(DEMO_PICTURES.into());
        crate::notice(format_args!(
            "there is no display, so the simulated frames were written to `{}`",
            pictures.display()
        ));
    }
    Ok(())
}

pub(super) fn graph(drawing: &Drawing) -> Result<String, Failure> {
    let pipeline = with_steps(input::open(&drawing.input, &Use::default())?.0, &drawing.steps)?;
    let diagram = sinks::discarding(pipeline)?.check()?;
    Ok(if drawing.dot { diagram.to_dot() } else { diagram.to_mermaid() })
}

fn pace(options: &Options) -> Pace {
    // A peer, like a window, wants frames on time.
    let usual =
        if options.output.as_deref().is_some_and(sinks::is_link) { Pace::Recorded } else { Pace::Automatic };
    options.fps.map_or(usual, Pace::Fps)
}

fn with_steps(pipeline: Pipeline, steps: &[String]) -> Result<Pipeline, Failure> {
    let registry = Registry::default();
    if let Some(file) = steps.first().filter(|step| step.contains('.') && Path::new(step).is_file()) {
        let problem =
            format!("`{file}` is a file, not a step; give one input, with `#` where the frame number is");
        return Err(Failure::Usage(Error::invalid(problem)));
    }
    steps.iter().try_fold(pipeline, |pipeline, step| pipeline.step(&registry, step)).map_err(Failure::Usage)
}

/// `available` is the number of frames that the source has, unless it loops.
fn play(pipeline: Pipeline, options: &Options, title: &str, available: Option<u64>) -> Result<(), Failure> {
    let mut graph = match options.output.as_deref() {
        Some(output) if output == Path::new("null") => sinks::discarding(pipeline)?,
        Some(output) => sinks::writing(pipeline, output, options).map_err(|error| match error {
            Error::Network { .. } => Failure::Run(error),
            error => Failure::Usage(error),
        })?,
        None => sinks::showing(pipeline, title, options.frames.is_some())?,
    };
    if let Some(name) = &options.device {
        graph.set_gpu(Gpu::open(name)?);
    }
    if let Some(trace) = &options.trace {
        graph.set_trace(trace);
    }
    graph.set_fusion(!options.no_fusion);
    [&options.report, &options.trace]
        .into_iter()
        .flatten()
        .try_for_each(|path| crate::io::check_spares(path))
        .map_err(Failure::Usage)?;
    // Made first, so that a long run does not end by finding that it cannot be.
    let report_file = options.report.as_deref().map(StagedFile::create).transpose()?;
    let running = graph.start()?;
    let handle = running.handle();
    let outcome = progress::watch(running, available.into_iter().chain(options.frames).min());
    let report = outcome.as_ref().map_or_else(|_| handle.report(), Clone::clone);
    let written = report_file
        .map_or(Ok(()), |mut file| file.append(report.to_json().as_bytes()).and_then(|()| file.commit()));
    Ok(outcome.and(written)?)
}

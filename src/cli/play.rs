//! The commands that build a pipeline: `run`, `graph`, `check` and `convert`.

use std::path::Path;

use super::arguments::{Conversion, Described, Drawing, Input, Options, Run};
use super::{Failure, progress, sinks};
use crate::graph::Diagram;
use crate::io::Format;
use crate::output::{Claim, StagedFile};
use crate::pipeline::SourceOptions;
use crate::{Error, Gpu, Pace, Pipeline, PipelineFile, Registry};

pub(super) fn pipeline_file(path: &Path, variables: &[(String, String)]) -> Result<PipelineFile, Error> {
    Ok(variables.iter().fold(PipelineFile::open(path)?, |file, (name, value)| file.set(name, value)))
}

/// Builds the pipeline. Also gives the file that it comes from, if there is one.
pub(super) fn open(
    described: &Described,
    options: SourceOptions,
    registry: &Registry,
) -> Result<(Pipeline, Option<PipelineFile>), Failure> {
    let Described { input: Input { input, slices, volume, choice }, steps, variables, from, lead } =
        described;
    let options = SourceOptions {
        slices: *slices,
        volume: *volume,
        selection: choice.selection(),
        lead: *lead,
        ..options
    };
    let file = PipelineFile::is_one(input).then(|| pipeline_file(input, variables)).transpose()?;
    let pipeline = match (&file, variables.first()) {
        (Some(file), _) => file.build(registry, &options)?,
        (None, Some((name, _))) => return Err(Error::unknown("variable", name, []).into()),
        (None, None) => Pipeline::open_with(registry, input, &options)?,
    };
    if let Some(file) = steps.first().filter(|step| step.contains('.') && Path::new(step).is_file()) {
        let problem =
            format!("`{file}` is a file, not a step; give one input, with `#` where the frame number is");
        return Err(Failure::Usage(Error::invalid(problem)));
    }
    let pipeline = steps.iter().try_fold(pipeline, |pipeline, step| pipeline.step(registry, step));
    let pipeline =
        pipeline.and_then(|pipeline| from.iter().try_fold(pipeline, |pipeline, from| pipeline.select(from)));
    Ok((pipeline.map_err(Failure::Usage)?, file))
}

pub(super) fn run(run: &Run, registry: &Registry) -> Result<(), Failure> {
    let (pipeline, file) = open(&run.described, source_options(run, registry), registry)?;
    play(pipeline, &run.options, &run.described.input.input, file.as_ref(), registry)
}

pub(super) fn source_options(run: &Run, registry: &Registry) -> SourceOptions {
    let (options, output) = (&run.options, run.options.output.as_deref());
    // A file's own loop and rate are for watching. A peer, like a window, wants frames on time.
    let is_recorded = output.is_some_and(|output| !registry.names_a_peer(output));
    let usual = match output {
        Some(_) if is_recorded => Pace::Unpaced,
        Some(_) => Pace::Recorded,
        None => Pace::Automatic,
    };
    SourceOptions {
        pace: options.fps.map_or(usual, Pace::Fps),
        rate: options.rate,
        limit: options.frames,
        is_looping: (run.is_looping || is_recorded).then_some(run.is_looping),
        is_buffered: is_recorded,
        wants_table: run.described.steps.is_empty()
            && !PipelineFile::is_one(&run.described.input.input)
            && output.is_some_and(|output| registry.formats().named_by(output).any(Format::holds_tables)),
        ..SourceOptions::default()
    }
}

/// Checks the pipeline. Also gives what its own sinks would write to.
fn checked(described: &Described, registry: &Registry) -> Result<(Diagram, Vec<String>), Failure> {
    let (pipeline, file) = open(described, SourceOptions::default(), registry)?;
    let destinations = pipeline.destinations.clone();
    let diagram = pipeline.discard()?.check();
    Ok((diagram.map_err(|error| file.iter().fold(error, |error, file| file.locate(error)))?, destinations))
}

pub(super) fn check(described: &Described, registry: &Registry) -> Result<String, Failure> {
    let (_, destinations) = checked(described, registry)?;
    let outputs: String = destinations.iter().map(|output| format!("It writes to `{output}`\n")).collect();
    Ok(format!("`{}` is ready to run\n{outputs}", described.input.input.display()))
}

pub(super) fn draw(drawing: &Drawing, registry: &Registry) -> Result<String, Failure> {
    let (diagram, _) = checked(&drawing.described, registry)?;
    Ok(if drawing.dot { diagram.to_dot() } else { diagram.to_mermaid() })
}

pub(super) fn convert(conversion: &Conversion) -> Result<String, Failure> {
    let text = pipeline_file(&conversion.file, &conversion.variables)?.to_toml()?;
    let Some(output) = &conversion.output else { return Ok(text) };
    if output.exists() {
        return Err(Failure::Usage(Error::file(
            output,
            "this is there already; remove it, or choose another name",
        )));
    }
    StagedFile::with(output, &[text.as_bytes()])?.commit()?;
    Ok(String::new())
}

pub(super) fn play(
    pipeline: Pipeline,
    options: &Options,
    input: &Path,
    file: Option<&PipelineFile>,
    registry: &Registry,
) -> Result<(), Failure> {
    let available = pipeline.playback().frames();
    for (flag, path) in [("--report", &options.report), ("--trace", &options.trace)] {
        if path.as_deref() == Some(Path::new("-")) {
            return Err(Error::parameter(flag, "-", "a file of its own").into());
        }
    }
    let mut graph = match options.output.as_deref() {
        Some(output) => sinks::writing(pipeline, output, options, registry).map_err(|error| match error {
            Error::Network { .. } => Failure::Run(error),
            error => Failure::Usage(error),
        })?,
        None => sinks::showing(pipeline, &input.display().to_string(), options, registry)?,
    };
    if let Some(name) = &options.device {
        graph.set_gpu(Gpu::open(name)?);
    }
    if let Some(trace) = &options.trace {
        graph.set_trace(trace);
    }
    graph.set_fusion(!options.no_fusion);

    // The report's file is made first, so that a long run does not end by finding that it cannot be.
    let _files = (graph.protect_inputs(), Claim::new(options.report.as_slice())?);
    let report_file = options.report.as_deref().map(StagedFile::create).transpose()?;
    let running =
        graph.start_unsteered().map_err(|error| file.iter().fold(error, |error, file| file.locate(error)))?;
    let handle = running.handle();
    let outcome = progress::watch(running, available);
    let report = outcome.as_ref().map_or_else(|_| handle.report(), Clone::clone);
    let written = report_file
        .map_or(Ok(()), |mut file| file.append(report.to_json().as_bytes()).and_then(|()| file.commit()));
    Ok(outcome.and(written)?)
}

//! Ends a pipeline with the sink that suits what it sends and where that is to go.

use std::path::Path;

use super::arguments::Options;
use crate::{
    AnyImage, Error, FileWriter, ForEach, Frame, Graph, IgtlAddress, IgtlSink, Measurements, Pipeline,
    Result, TableWriter,
};

/// A sink's images are brought to the host before it sees them.
pub(super) fn discarding(pipeline: Pipeline) -> Result<Graph> {
    if pipeline.sends::<Measurements>() {
        return pipeline.end(ForEach::new(|_: Frame<Measurements>| Ok(())));
    }
    pipeline.end(ForEach::new(|_: Frame<AnyImage>| Ok(())))
}

pub(super) fn is_link(output: &Path) -> bool {
    output.to_str().is_some_and(IgtlAddress::is_one)
}

pub(super) fn writing(pipeline: Pipeline, output: &Path, options: &Options) -> Result<Graph> {
    if is_link(output) {
        let sink = IgtlSink::open(output.to_string_lossy().parse()?)?.wait_for_peer();
        return pipeline.end(if options.keep_patient_fields { sink.keep_patient_fields() } else { sink });
    }
    if pipeline.sends::<Measurements>() {
        return pipeline.end(TableWriter::create(output)?);
    }
    if TableWriter::writes(output) {
        return Err(Error::file(
            output,
            "a table holds measurements, not images; end the steps with one such as `statistics`",
        ));
    }
    let writer = FileWriter::create(output)?;
    let writer = if options.compress { writer.compressed() } else { writer };
    pipeline.end(if options.keep_patient_fields { writer.keep_patient_fields() } else { writer })
}

/// Measurements are printed, and all else goes to a window.
pub(super) fn showing(pipeline: Pipeline, title: &str, closes_at_end: bool) -> Result<Graph> {
    if pipeline.sends::<Measurements>() {
        return pipeline.end(TableWriter::standard_output());
    }
    in_window(pipeline, title, closes_at_end)
}

#[cfg(feature = "window")]
pub(super) fn has_display() -> bool {
    crate::Window::is_available()
}

#[cfg(feature = "window")]
fn in_window(mut pipeline: Pipeline, title: &str, closes_at_end: bool) -> Result<Graph> {
    let registry = crate::Registry::default();
    if pipeline.sends::<crate::ChannelData>() {
        pipeline = pipeline.step(&registry, "demodulate")?.step(&registry, "beamform")?;
    }
    let to_picture: &[&str] = match () {
        () if pipeline.sends::<crate::BeamData>() => &["envelope", "log-compress", "dynamic-range:gain=0"],
        () if pipeline.sends::<crate::VectorField>() => &["vector-color"],
        () => &[],
    };
    let pipeline = to_picture.iter().try_fold(pipeline, |pipeline, step| pipeline.step(&registry, step))?;
    let window = crate::Window::new().title(format!("{title} - cineflow"));
    pipeline.end(if closes_at_end { window.close_at_end() } else { window })
}

#[cfg(not(feature = "window"))]
pub(super) fn has_display() -> bool {
    false
}

#[cfg(not(feature = "window"))]
fn in_window(_: Pipeline, _: &str, _: bool) -> Result<Graph> {
    Err(Error::Window { problem: "this build lacks the `window` feature; write to a file with `-o`".into() })
}

//! Ends a pipeline with the sink that suits what it sends and where that is to go.

use std::path::Path;

use super::arguments::Options;
use crate::{
    AnyImage, Error, FileWriter, ForEach, Frame, Gpu, Graph, IgtlAddress, IgtlSink, Kind, Measurements,
    Pipeline, Result, TableWriter,
};

/// The sink, with the metadata that the options keep.
macro_rules! keeping {
    ($sink:expr, $options:expr) => {{
        let sink = $options.keep_field.iter().fold($sink, |sink, name| sink.keep_field(name));
        if $options.keep_patient_fields { sink.keep_patient_fields() } else { sink }
    }};
}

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
    if options.size.is_some() && !options.render {
        return Err(Error::invalid(
            "`--size` is that of a window, or of what `--render` writes; to scale frames, add the step `resize`",
        ));
    }
    if options.compress
        && !["mha", "mhd", "nrrd", "nhdr", "nii.gz"].contains(&crate::io::extension(output).as_str())
    {
        return Err(Error::file(
            output,
            "`--compress` does not apply to this; remove it, or write .mha, .nrrd or .nii.gz",
        ));
    }
    let pipeline = if options.render { display::rendered(pipeline, options)? } else { pipeline };
    if output == Path::new("null") {
        return discarding(pipeline);
    }
    if output == Path::new("-") {
        return pipeline.end(keeping!(TableWriter::standard_output(), options));
    }
    if is_link(output) {
        let sink = IgtlSink::open(output.to_string_lossy().parse()?)?.wait_for_peer();
        return pipeline.end(keeping!(sink, options));
    }
    if pipeline.sends::<Measurements>() {
        return pipeline.end(keeping!(TableWriter::create(output)?, options));
    }
    if TableWriter::writes(output) {
        return Err(Error::file(
            output,
            "a table holds measurements, not images; end the steps with one such as `statistics`",
        ));
    }
    let writer = FileWriter::create(output)?;
    pipeline.end(keeping!(if options.compress { writer.compressed() } else { writer }, options))
}

/// Without a viewer to plot them in, measurements are printed.
pub(super) fn showing(pipeline: Pipeline, title: &str, options: &Options) -> Result<Graph> {
    if pipeline.sends::<Measurements>() && (options.plain || !has_display()) {
        return pipeline.end(TableWriter::standard_output());
    }
    display::in_window(pipeline, title, options)
}

pub(super) use display::has_display;

#[cfg(feature = "window")]
mod display {
    use super::*;
    use crate::{BeamData, ChannelData, Registry, VectorField, Viewer, Window};

    pub fn has_display() -> bool {
        Window::is_available()
    }

    fn viewer(options: &Options) -> Viewer {
        options.size.into_iter().fold(Viewer::new(), |viewer, [width, height]| viewer.size(width, height))
    }

    /// Adds the usual steps from raw data to a picture.
    fn as_picture(pipeline: Pipeline, is_plain: bool) -> Result<Pipeline> {
        const B_MODE: [&str; 5] = ["demodulate", "beamform", "envelope", "log-compress", "dynamic-range"];
        let steps: &[&str] = match () {
            () if pipeline.has_views() && !is_plain => &[],
            () if pipeline.sends::<ChannelData>() => &B_MODE,
            () if pipeline.sends::<BeamData>() => &B_MODE[2..],
            () if pipeline.sends::<VectorField>() && is_plain => &["vector-color"],
            () => &[],
        };
        steps.iter().try_fold(pipeline, |pipeline, step| pipeline.step(&Registry::default(), step))
    }

    pub fn in_window(pipeline: Pipeline, title: &str, options: &Options) -> Result<Graph> {
        let (pipeline, title, closes) =
            (as_picture(pipeline, options.plain)?, format!("{title} - cineflow"), options.frames.is_some());
        if options.plain {
            let window = options
                .size
                .into_iter()
                .fold(Window::new().title(title), |window, [width, height]| window.size(width, height));
            return pipeline.end(if closes { window.close_at_end() } else { window });
        }
        let viewer = viewer(options).title(title);
        pipeline.show(if closes { viewer.close_at_end() } else { viewer })
    }

    pub fn rendered(pipeline: Pipeline, options: &Options) -> Result<Pipeline> {
        as_picture(pipeline, false)?.render(viewer(options))
    }
}

#[cfg(not(feature = "window"))]
mod display {
    use super::*;

    fn lacking() -> Error {
        Error::Window {
            problem: "this build lacks the `window` feature; write frames to a file with `-o`".into(),
        }
    }

    pub fn has_display() -> bool {
        false
    }

    pub fn in_window(_: Pipeline, _: &str, _: &Options) -> Result<Graph> {
        Err(lacking())
    }

    pub fn rendered(_: Pipeline, _: &Options) -> Result<Pipeline> {
        Err(lacking())
    }
}

/// Runs the pipeline on this device, and gives all that it sends.
pub(super) fn results<K: Kind>(pipeline: Pipeline, gpu: &Gpu) -> Result<Vec<K>> {
    let (keep, kept) = crossbeam_channel::unbounded();
    let mut graph = pipeline
        .end(ForEach::new(move |frame: Frame<K>| keep.send(frame.into_data()).map_err(|_| Error::Ended)))?;
    graph.set_gpu(gpu.clone());
    graph.run()?;
    Ok(kept.try_iter().collect())
}

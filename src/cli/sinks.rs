//! Ends a pipeline with the sink that suits what it sends and where that is to go.

use std::path::Path;

use super::arguments::Options;
use crate::io::OutputOptions;
use crate::{Error, ForEach, Frame, Gpu, Graph, Kind, Mesh, Pipeline, Registry, Result, TableWriter};

pub(super) fn writing(
    pipeline: Pipeline,
    output: &Path,
    options: &Options,
    registry: &Registry,
) -> Result<Graph> {
    if options.size.is_some() && !options.render {
        return Err(Error::invalid(
            "`--size` is that of a window, or of what `--render` writes; to scale frames, add the step `resize`",
        ));
    }
    let mut wanted = options.keep_field.iter().fold(OutputOptions::default(), OutputOptions::keep_field);
    if options.keep_patient_fields {
        wanted = wanted.keep_patient_fields();
    }
    if options.compress {
        pipeline.check_compresses(output, "`--compress`")?;
        wanted = wanted.compressed();
    }
    let pipeline = if options.render { display::rendered(pipeline, options, registry)? } else { pipeline };
    match output.to_str() {
        Some("null") => pipeline.discard(),
        Some("-") => pipeline.end(TableWriter::standard_output().keeping(&wanted)),
        _ => pipeline.write(output, &wanted),
    }
}

/// Without a viewer to plot them in, measurements are printed.
pub(super) fn showing(
    pipeline: Pipeline,
    title: &str,
    options: &Options,
    registry: &Registry,
) -> Result<Graph> {
    let is_plain_table = options.plain && !pipeline.sends::<Mesh>();
    if pipeline.is_tabular() && (is_plain_table || !has_display()) {
        return pipeline.end(TableWriter::standard_output());
    }
    display::in_window(pipeline, title, options, registry)
}

pub(super) use display::has_display;

#[cfg(feature = "window")]
mod display {
    use super::*;
    use crate::{VectorField, Viewer, Window};

    /// The plain window shows a mesh as a square picture of this size.
    const MESH_SIDE: u32 = 800;

    pub fn has_display() -> bool {
        Window::is_available()
    }

    fn viewer(options: &Options) -> Viewer {
        options.size.into_iter().fold(Viewer::new(), |viewer, [width, height]| viewer.size(width, height))
    }

    /// Adds the usual steps from raw data to a picture.
    fn as_picture(pipeline: Pipeline, is_plain: bool, registry: &Registry) -> Result<Pipeline> {
        match () {
            () if pipeline.has_views() && !is_plain => Ok(pipeline),
            () if pipeline.sends::<VectorField>() && is_plain => pipeline.step(registry, "vector-color"),
            () if pipeline.sends::<Mesh>() && is_plain => {
                pipeline.render(Viewer::new().size(MESH_SIDE, MESH_SIDE))
            }
            () => pipeline.developed(),
        }
    }

    pub fn in_window(
        pipeline: Pipeline,
        title: &str,
        options: &Options,
        registry: &Registry,
    ) -> Result<Graph> {
        let (pipeline, title, closes) = (
            as_picture(pipeline, options.plain, registry)?,
            format!("{title} - cineflow"),
            options.frames.is_some(),
        );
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

    pub fn rendered(pipeline: Pipeline, options: &Options, registry: &Registry) -> Result<Pipeline> {
        as_picture(pipeline, false, registry)?.render(viewer(options))
    }
}

#[cfg(not(feature = "window"))]
mod display {
    use super::*;

    fn lacking() -> Error {
        Error::MissingFeature {
            action: "show or render frames, only write them with `-o`",
            feature: "window",
        }
    }

    pub fn has_display() -> bool {
        false
    }

    pub fn in_window(_: Pipeline, _: &str, _: &Options, _: &Registry) -> Result<Graph> {
        Err(lacking())
    }

    pub fn rendered(_: Pipeline, _: &Options, _: &Registry) -> Result<Pipeline> {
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

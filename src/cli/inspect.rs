//! The commands that only describe: `info`, `devices` and `nodes`.

use std::path::Path;

use crate::{FileStreamer, Gpu, Registry, Result};

pub(super) fn info(input: &Path, as_json: bool) -> Result<String> {
    let recording = FileStreamer::open(input)?;
    recording.check_numbering()?;
    let (frames, spec) = (recording.frame_count(), recording.first_spec());
    if as_json {
        let geometry = spec.geometry();
        let info = serde_json::json!({
            "frames": frames,
            "shape": spec.shape(),
            "dtype": spec.dtype().numpy_name(),
            "spacing_mm": spec.spacing(),
            "origin_mm": geometry.origin(),
            "direction": geometry.direction(),
        });
        return Ok(format!("{info}\n"));
    }
    let spacing = spec.spacing().map_or("unknown".into(), |spacing| {
        spacing.iter().map(f64::to_string).collect::<Vec<_>>().join(" x ") + " mm"
    });
    Ok(format!("frames   {frames}\nframe    {spec}\nspacing  {spacing}\n"))
}

pub(super) fn devices() -> Result<String> {
    Ok(Gpu::adapters()?
        .iter()
        .enumerate()
        .map(|(number, adapter)| format!("{number}  {adapter}\n"))
        .collect())
}

pub(super) fn nodes(name: Option<&str>) -> Result<String> {
    let registry = Registry::default();
    match name {
        Some(name) => registry.help(name),
        None => {
            let nodes: Vec<_> = registry.nodes().collect();
            let themes = nodes.chunk_by(|a, b| a.0 == b.0).map(|nodes| {
                let lines = nodes.iter().map(|(_, node)| format!("  {:23}{}\n", node.name(), node.help()));
                format!("{}\n{}", nodes[0].0, lines.collect::<String>())
            });
            Ok(themes.collect::<Vec<_>>().join("\n"))
        }
    }
}

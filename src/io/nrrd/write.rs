//! The header for pixels that are already staged.

use std::path::Path;

use super::TYPES;
use crate::frame::Geometry;
use crate::io::raster::name_in_header;
use crate::io::writer::Contents;
use crate::io::{meaning, plus};

/// `data_file` has the pixels, if the header is detached.
pub(in crate::io) fn header(contents: &Contents, is_compressed: bool, data_file: Option<&Path>) -> String {
    let stack = contents.stack();
    // Without a spacing, the format has no way to state a place.
    let is_flat = stack.is_none() && (contents.is_flat() || contents.spec.spacing().is_none());
    let spec = &if is_flat || stack.is_some() { contents.spec } else { contents.spec_in_space() };
    let geometry = *stack.as_ref().unwrap_or(spec).geometry();
    let (origin, direction) = (geometry.origin(), geometry.direction());
    let vector = |parts: [f64; 3]| {
        let parts = parts.map(|part| part.to_string());
        format!("({})", parts[..if is_flat { 2 } else { 3 }].join(","))
    };
    let mut axes = Vec::new();
    axes.extend((spec.channels() > 1).then(|| (spec.channels(), "vector", "none".to_string())));
    for (axis, size) in contents.sizes(spec).into_iter().enumerate() {
        let step = |axis: usize| {
            direction[axis].map(|part| part * geometry.spacing().map_or(1.0, |spacing| spacing[axis]))
        };
        axes.push(if axis < spec.axes() {
            (size, "domain", vector(step(axis)))
        } else if stack.is_some() {
            // PLUS takes this kind for frames, and ITK for an axis in space, which a list cannot be.
            (size, "time", vector(step(axis)))
        } else {
            (size, "list", "none".into())
        });
    }
    let listed =
        |part: fn(&(usize, &str, String)) -> String| axes.iter().map(part).collect::<Vec<_>>().join(" ");
    let type_name =
        TYPES.iter().find(|(dtype, _)| *dtype == spec.dtype()).map_or("block", |(_, names)| names[0]);
    let mut lines = vec![
        format!("NRRD0004\ntype: {type_name}\ndimension: {}", axes.len()),
        format!("sizes: {}\nkinds: {}", listed(|axis| axis.0.to_string()), listed(|axis| axis.1.into())),
        format!("endian: little\nencoding: {}", if is_compressed { "gzip" } else { "raw" }),
    ];
    if geometry.spacing().is_some() {
        lines.push(if is_flat { "space dimension: 2" } else { "space: left-posterior-superior" }.into());
        lines.push(format!(
            "space directions: {}\nspace origin: {}",
            listed(|axis| axis.2.clone()),
            vector(origin)
        ));
    }
    lines.extend(
        meaning::stated_range(spec).map(|range| format!("min: {}\nmax: {}", range.min(), range.max())),
    );
    lines.extend(data_file.map(|file| format!("data file: {}", name_in_header(file))));
    let stated = geometry.spacing().map_or_else(Geometry::default, |_| meaning::grid(spec.geometry()));
    lines.extend(
        contents.fields(&meaning::plain(spec, stated), true).filter(|(key, _)| !key.is_empty()).map(
            |(key, value)| {
                let key = match key.as_str() {
                    plus::ORIENTATION => "ultrasound image orientation",
                    plus::IMAGE_TYPE => "ultrasound image type",
                    key => key,
                };
                format!("{key}:={}", value.replace('\\', "\\\\"))
            },
        ),
    );
    lines.join("\n") + "\n\n"
}

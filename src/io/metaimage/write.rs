//! The header for pixels that are already written.

use std::path::Path;

use super::{ELEMENT_TYPES, RANGE, UNFINISHED, is_structural};
use crate::frame::ImageSpec;
use crate::io::raster::name_in_header;
use crate::io::writer::Contents;
use crate::io::{meaning, plus};

/// ITK reads these as numbers or names of its own, so metadata cannot stand under them.
const KNOWN_TO_ITK: [&str; 6] =
    ["ID", "ParentID", "Color", "SequenceID", "ElementNBits", "AnatomicalOrientation"];

pub(in crate::io) fn lines(fields: impl Iterator<Item = (String, String)>) -> String {
    let is_free = |key: &str| !(key.is_empty() || is_structural(key) || KNOWN_TO_ITK.contains(&key));
    fields.filter(|(key, _)| is_free(key)).map(|(key, value)| format!("{key} = {value}\n")).collect()
}

/// `packed` is the size of the data if it is compressed, and `data_file` has the data if it is detached.
pub(in crate::io) fn header(contents: &Contents, packed: Option<u64>, data_file: Option<&Path>) -> String {
    // A sequence's list is the third axis already.
    let spec = &if contents.has_list() { contents.spec_with_normal() } else { contents.spec_in_space() };
    let sizes: Vec<String> = contents.sizes(spec).iter().map(usize::to_string).collect();
    let mut text = layout(&contents.stack().unwrap_or(*spec), &sizes, packed.is_some());
    text.extend(contents.is_plus().then(|| kinds(spec, sizes.len())));
    text.extend(packed.map(|size| format!("CompressedDataSize = {size}\n")));
    text += &lines(contents.fields(&as_stated(spec), false));
    if let (Some([time]), true) = (contents.times().as_deref(), sizes.len() == spec.axes()) {
        // FAST reads whole milliseconds.
        text += &format!("{} = {}\n", plus::TIMESTAMP, (time.as_micros() + 500) / 1000);
    }
    text + &format!("ElementDataFile = {}\n", data_file.map_or("LOCAL".into(), name_in_header))
}

/// The start of an unfinished recording's header, which the frames' fields follow. Its length does not
/// depend on the number of `frames` or on their `packed` size.
pub(in crate::io) fn journal_start(
    contents: &Contents,
    frames: usize,
    packed: Option<u64>,
    data: &Path,
) -> String {
    let spec = &contents.spec_with_normal();
    let sides = [Some(spec.width()), Some(spec.height()), spec.depth()].into_iter().flatten();
    let sizes: Vec<String> = sides.map(|side| side.to_string()).chain([format!("{frames:<12}")]).collect();
    format!(
        "{}{}{}{}{UNFINISHED} = True\nElementDataFile = {}\n",
        layout(spec, &sizes, packed.is_some()),
        kinds(spec, sizes.len()),
        packed.map(|size| format!("CompressedDataSize = {size:<20}\n")).unwrap_or_default(),
        lines(contents.shared_fields(&as_stated(spec))),
        name_in_header(data).replace(char::is_control, "_")
    )
}

/// What [`layout`] says of `spec`.
fn as_stated(spec: &ImageSpec) -> ImageSpec {
    meaning::plain(spec, meaning::grid(spec.geometry()))
}

fn kinds(spec: &ImageSpec, axes: usize) -> String {
    format!("Kinds ={}{}\n", " domain".repeat(spec.axes()), " list".repeat(axes - spec.axes()))
}

fn layout(spec: &ImageSpec, sizes: &[String], is_packed: bool) -> String {
    let axes = sizes.len();
    let listed =
        |count: usize, value: &dyn Fn(usize) -> String| (0..count).map(value).collect::<Vec<_>>().join(" ");
    let (origin, direction) = (spec.geometry().origin(), spec.geometry().direction());
    let matrix = |row: usize, column: usize| {
        direction.get(row).and_then(|axis| axis.get(column)).copied().unwrap_or(f64::from(row == column))
    };
    let element_type =
        ELEMENT_TYPES.iter().find(|(_, dtype)| *dtype == spec.dtype()).map_or("MET_OTHER", |(name, _)| name);
    let mut lines = vec![
        format!("ObjectType = Image\nNDims = {axes}\nBinaryData = True\nBinaryDataByteOrderMSB = False"),
        format!("CompressedData = {}", if is_packed { "True" } else { "False" }),
        format!(
            "TransformMatrix = {}",
            listed(axes * axes, &|cell| matrix(cell / axes, cell % axes).to_string())
        ),
        format!("Offset = {}", listed(axes, &|axis| origin.get(axis).unwrap_or(&0.0).to_string())),
    ];
    lines.extend(spec.spacing().map(|spacing| {
        format!("ElementSpacing = {}", listed(axes, &|axis| spacing.get(axis).unwrap_or(&1.0).to_string()))
    }));
    lines.push(format!("DimSize = {}", sizes.join(" ")));
    lines.push(format!("ElementNumberOfChannels = {}\nElementType = {element_type}", spec.channels()));
    if let Some(range) = meaning::stated_range(spec) {
        lines.push(format!("{} = {}\n{} = {}", RANGE[0], range.min(), RANGE[1], range.max()));
    }
    lines.join("\n") + "\n"
}

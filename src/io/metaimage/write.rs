//! The header for pixels that are already staged.

use super::ELEMENT_TYPES;
use crate::io::plus;
use crate::io::writer::Contents;

/// `packed` is the size of the data if it is compressed, and `data_file` its name if it is detached.
pub(in crate::io) fn header(contents: &Contents, packed: Option<u64>, data_file: Option<&str>) -> String {
    // A sequence's list is the third axis already.
    let spec = &if contents.is_plus() { contents.spec } else { contents.spec_in_space() };
    let sizes = contents.sizes(spec);
    let (spatial, axes) = (spec.axes(), sizes.len());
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
        packed.map_or("CompressedData = False".into(), |size| {
            format!("CompressedData = True\nCompressedDataSize = {size}")
        }),
        format!(
            "TransformMatrix = {}",
            listed(axes * axes, &|cell| matrix(cell / axes, cell % axes).to_string())
        ),
        format!("Offset = {}", listed(axes, &|axis| origin.get(axis).unwrap_or(&0.0).to_string())),
    ];
    lines.extend(spec.spacing().map(|spacing| {
        format!("ElementSpacing = {}", listed(axes, &|axis| spacing.get(axis).unwrap_or(&1.0).to_string()))
    }));
    lines.push(format!("DimSize = {}", listed(axes, &|axis| sizes[axis].to_string())));
    lines.push(format!("ElementNumberOfChannels = {}\nElementType = {element_type}", spec.channels()));
    if contents.is_plus() {
        lines.push(format!(
            "Kinds = {}",
            listed(axes, &|axis| if axis < spatial { "domain" } else { "list" }.into())
        ));
        lines.extend(contents.plus_fields().map(|(key, value)| format!("{key} = {value}")));
    }
    if let (Some([time]), true) = (contents.times().as_deref(), axes == spatial) {
        // FAST reads whole milliseconds.
        lines.push(format!("{} = {}", plus::TIMESTAMP, (time.as_micros() + 500) / 1000));
    }
    lines.join("\n") + &format!("\nElementDataFile = {}\n", data_file.unwrap_or("LOCAL"))
}

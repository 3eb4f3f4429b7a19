//! Writes the header for pixels that are already staged.

use std::path::Path;

use super::ELEMENT_TYPES;
use crate::frame::{ImageSpec, Stamp};
use crate::io::format::extension;
use crate::staged_file::StagedFile;
use crate::{Error, Result};

/// A `.mhd` header names its data file, and that name must be read back as nothing but a name.
pub(in crate::io) fn check_name(path: &Path) -> Result<()> {
    let is_plain = |name: &str| !name.contains(|c: char| c.is_control() || "%\\\"".contains(c));
    if extension(path) == "mhd" && !path.file_name().and_then(|name| name.to_str()).is_some_and(is_plain) {
        return Err(Error::file(
            path,
            "a .mhd header cannot name a data file with `%`, `\\`, `\"` or a control character; rename it or write .mha",
        ));
    }
    Ok(())
}

/// Makes `path` from the staged `pixels` of one frame for each stamp.
pub(in crate::io) fn complete(
    pixels: StagedFile,
    path: &Path,
    spec: &ImageSpec,
    stamps: &[Stamp],
) -> Result<()> {
    let mut file = StagedFile::create(path)?;
    if extension(path) == "mha" {
        file.append(header(spec, stamps, "LOCAL").as_bytes())?;
        file.append_file(pixels)?;
    } else {
        let raw = path.with_extension("raw");
        let name = raw.file_name().unwrap_or_default().to_string_lossy();
        // Readers take a leading `LIST` for the keyword, and skip leading spaces and separators.
        let guard = if name.starts_with("LIST") || name.starts_with([' ', '=', ':']) { "./" } else { "" };
        file.append(header(spec, stamps, &format!("{guard}{name}")).as_bytes())?;
        pixels.commit_as(&raw)?;
    }
    file.commit()
}

fn header(spec: &ImageSpec, stamps: &[Stamp], data_file: &str) -> String {
    let mut sizes: Vec<usize> =
        [Some(spec.width()), Some(spec.height()), spec.depth()].into_iter().flatten().collect();
    let spatial = sizes.len();
    sizes.extend(Some(stamps.len()).filter(|&frames| frames > 1));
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
        format!("ObjectType = Image\nNDims = {axes}\nBinaryData = True"),
        format!("BinaryDataByteOrderMSB = {}", if cfg!(target_endian = "big") { "True" } else { "False" }),
        format!(
            "CompressedData = False\nTransformMatrix = {}",
            listed(axes * axes, &|cell| matrix(cell / axes, cell % axes).to_string())
        ),
        format!("Offset = {}", listed(axes, &|axis| origin.get(axis).unwrap_or(&0.0).to_string())),
    ];
    lines.extend(spec.spacing().map(|spacing| {
        format!("ElementSpacing = {}", listed(axes, &|axis| spacing.get(axis).unwrap_or(&1.0).to_string()))
    }));
    lines.push(format!("DimSize = {}", listed(axes, &|axis| sizes[axis].to_string())));
    lines.push(format!("ElementNumberOfChannels = {}\nElementType = {element_type}", spec.channels()));
    let timed = stamps.iter().enumerate().filter(|(_, stamp)| stamp.is_timed());
    if axes > spatial {
        lines.push(format!("Kinds = {}list", "domain ".repeat(spatial)));
        lines.extend(
            timed.map(|(frame, stamp)| {
                format!("Seq_Frame{frame:04}_Timestamp = {}", stamp.time().as_secs_f64())
            }),
        );
    } else {
        // FAST reads whole milliseconds.
        lines.extend(
            timed.map(|(_, stamp)| format!("Timestamp = {}", (stamp.time().as_micros() + 500) / 1000)),
        );
    }
    lines.join("\n") + &format!("\nElementDataFile = {data_file}\n")
}

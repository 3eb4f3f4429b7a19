//! Named arrays in a `.npz` archive.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{header, npy};
use crate::array::Array;
use crate::output::StagedFile;
use crate::{Error, Result};

/// Reads every array of a `.npz` archive, compressed or not, into host memory.
pub fn load_npz(path: impl AsRef<Path>) -> Result<BTreeMap<String, Array>> {
    let path = path.as_ref();
    read(BufReader::new(File::open(path).map_err(Error::reading(path))?), path)
}

/// Like [`load_npz`], from any reader. Errors name the `path`.
pub(crate) fn read(bytes: impl Read + Seek, path: &Path) -> Result<BTreeMap<String, Array>> {
    let unreadable = |error: &dyn std::fmt::Display| {
        Error::file(
            path,
            format!(
                "it is not a whole .npz archive ({error}); write it with `numpy.savez`, or open a .npy with `load`"
            ),
        )
    };
    let mut archive = ZipArchive::new(bytes).map_err(|error| unreadable(&error))?;
    let mut arrays = BTreeMap::new();
    for number in 0..archive.len() {
        let mut entry = archive.by_index(number).map_err(|error| unreadable(&error))?;
        let full_name = entry.name().map_err(|error| unreadable(&error))?.to_string();
        // Archivers add folders and files of their own.
        let Some(name) = full_name.strip_suffix(".npy").filter(|name| !name.starts_with("__MACOSX/")) else {
            continue;
        };
        let array = npy::read(&mut entry)
            .map_err(|problem| Error::file(path, format!("array `{name}`: {problem}")))?;
        // The checksum is tested at an entry's end.
        std::io::copy(&mut entry, &mut std::io::sink()).map_err(|error| unreadable(&error))?;
        arrays.insert(name.into(), array);
    }
    Ok(arrays)
}

/// Writes named arrays as a `.npz` archive, whole or not at all.
pub fn savez(path: impl AsRef<Path>, arrays: &[(&str, &Array)]) -> Result<()> {
    write(path.as_ref(), arrays, CompressionMethod::Stored)
}

/// Like [`savez`], compressed.
pub fn savez_compressed(path: impl AsRef<Path>, arrays: &[(&str, &Array)]) -> Result<()> {
    write(path.as_ref(), arrays, CompressionMethod::Deflated)
}

fn write(path: &Path, arrays: &[(&str, &Array)], method: CompressionMethod) -> Result<()> {
    let (mut file, failed) = (StagedFile::create(path)?, Error::writing(path));
    let mut archive = ZipWriter::new(file.writer());
    for (number, (name, array)) in arrays.iter().enumerate() {
        if name.contains(['/', '\\', '\0']) || arrays[..number].iter().any(|(earlier, _)| earlier == name) {
            return Err(Error::file(
                path,
                format!("an array cannot be named `{name}`; use each name once, and no slashes"),
            ));
        }
        let bytes = array.read_bytes()?;
        let options = SimpleFileOptions::default()
            .compression_method(method)
            .large_file(bytes.len() > i32::MAX as usize);
        archive.start_file(format!("{name}.npy"), options).map_err(|error| failed(error.into()))?;
        archive
            .write_all(&header::write(array.shape(), array.dtype(), 0))
            .and_then(|()| archive.write_all(&bytes))
            .map_err(&failed)?;
    }
    archive.finish().map_err(|error| failed(error.into()))?;
    file.commit()
}

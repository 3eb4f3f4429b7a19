//! Digests of all that decides an output, and of the output itself.

use std::fs::File;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::io::export::Export;
use crate::io::{Formats, with_imports};
use crate::pipeline::Pipeline;
use crate::pipeline::recipe::PATH;
use crate::pipeline::saving::output_name;

/// Text that cannot be worked back to the `parts`.
fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let with_part =
        |hash: Sha256, part: &[u8]| hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
    let hash = parts.into_iter().fold(Sha256::new(), |hash, part| with_part(hash, part.as_ref()));
    hash.finalize().iter().take(12).map(|byte| format!("{byte:02x}")).collect()
}

pub(super) fn of_path(path: &Path) -> String {
    digest([path.as_os_str().as_encoded_bytes()])
}

/// The size and date of a file, as text.
pub(crate) fn of_version(file: &Path) -> Option<String> {
    let (written, size) = crate::io::version_of(file)?;
    Some(format!("{size} {}", written.duration_since(std::time::UNIX_EPOCH).unwrap_or_default().as_nanos()))
}

/// A digest of the sizes and dates of every file of a recording or a model. It is empty if there is none.
pub(crate) fn of_files(input: &Path, formats: &Formats) -> String {
    let is_model = crate::io::extension(input) == "onnx";
    of_versions(&if is_model { with_imports(input) } else { crate::io::files_of(input, formats) })
}

/// Like [`of_files`], for an input that may be an export with folders below it.
fn of_input(input: &Path, formats: &Formats) -> String {
    let export = Export::find(input, formats, false).ok().flatten();
    export.map_or_else(|| of_files(input, formats), |export| of_versions(&export.files))
}

/// A digest of the sizes and dates of these files. It is empty if none is there.
pub(super) fn of_versions(files: &[PathBuf]) -> String {
    let versions: Vec<String> = files.iter().filter_map(|file| of_version(file)).collect();
    if versions.is_empty() { String::new() } else { digest(versions) }
}

/// A checksum of a file's bytes. It tells accidents apart, and no more.
pub(super) fn checksum(file: &Path) -> std::io::Result<String> {
    let mut reader = flate2::CrcReader::new(File::open(file)?);
    let size = std::io::copy(&mut reader, &mut std::io::sink())?;
    Ok(format!("{size}-{:08x}", reader.crc().sum()))
}

/// A digest of all that decides the results, apart from the first source's files: this version, the settings
/// and the files that they name. `code` stands for the nodes that are not built in.
pub(super) fn of_pipeline(pipeline: &Pipeline, code: &str) -> String {
    let output = pipeline.output.map(|output| output_name(&pipeline.nodes, output)).unwrap_or_default();
    let mut parts = vec![env!("CARGO_PKG_VERSION").into(), code.into(), output];
    for (index, made) in pipeline.nodes.iter().enumerate() {
        let limit = pipeline
            .graph
            .playback(made.node)
            .and_then(|playback| playback.limit)
            .filter(|frames| *frames != u64::MAX);
        parts.push(format!("{} {limit:?}", made.name));
        for setting in made.part.iter().flat_map(|part| &part.settings) {
            let text = setting.text();
            let path = Path::new(&text);
            parts.push(setting.key.clone());
            parts.push(match made.paths.contains(&setting.key) {
                true if index == 0 => String::new(),
                true if setting.key == PATH => {
                    of_path(&crate::output::resolved(path)) + &of_input(path, pipeline.registry.formats())
                }
                true => with_imports(path).iter().map(|file| checksum(file).unwrap_or_default()).collect(),
                false => text.clone(),
            });
        }
    }
    digest(parts)
}

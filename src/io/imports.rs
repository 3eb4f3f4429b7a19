//! The files that a shader or a model reads beside its own.

use std::path::{Path, PathBuf};

use super::extension;
use crate::Wgsl;

/// The file, with those that a shader imports or that hold a model's external data.
pub(crate) fn with_imports(file: &Path) -> Vec<PathBuf> {
    let all = match extension(file).as_str() {
        "wgsl" | "wesl" => Wgsl::from_file(file).ok().map(|shader| shader.files().to_vec()),
        #[cfg(feature = "network")]
        "onnx" => crate::network::Model::open(file)
            .ok()
            .map(|model| [&[file.into()], model.external_files()].concat()),
        _ => None,
    };
    all.unwrap_or_else(|| vec![file.into()])
}

//! Finds ONNX Runtime's library, and loads it once for the whole process.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, OnceLock};

use ort::environment::Environment;
use ort::logging::LogLevel;

use crate::{Error, Result};

const VARIABLE: &str = "ORT_DYLIB_PATH";
const MEND: &str = "install it with `pip install onnxruntime`, or name its library in `ORT_DYLIB_PATH`";
/// It prints the package's folder without importing it. The working folder is not searched, as it is the
/// user's data and no place to load a library from.
const ASK_PYTHON: &str = "import sys; sys.path = [folder for folder in sys.path if folder]; \
    import importlib.util, os; \
    sys.stdout.buffer.write(os.path.dirname(importlib.util.find_spec('onnxruntime').origin).encode())";

static SUGGESTED: OnceLock<PathBuf> = OnceLock::new();
static LOADED: LazyLock<Result<Library, String>> = LazyLock::new(load);

pub(super) struct Library {
    path: PathBuf,
    pub environment: Environment,
}

/// Says where Python's `onnxruntime` package is, so that no interpreter need be asked.
///
/// It has no effect once a model has looked for ONNX Runtime.
pub fn suggest_runtime(package: impl Into<PathBuf>) {
    SUGGESTED.get_or_init(|| package.into());
}

/// Loads ONNX Runtime and gives the name of its library, or says what to install.
///
/// It takes the file that `ORT_DYLIB_PATH` names, or else the system's library, or else the one in
/// Python's `onnxruntime` package.
pub fn runtime_library() -> Result<&'static Path> {
    library().map(|library| library.path.as_path())
}

pub(super) fn library() -> Result<&'static Library> {
    LOADED.as_ref().map_err(Error::invalid)
}

fn load() -> Result<Library, String> {
    if let Some(named) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
        let path = std::path::absolute(&named).unwrap_or(named.into());
        return open(path).map_err(|cause| {
            format!("ONNX Runtime does not load ({cause}); correct `{VARIABLE}`, or unset it")
        });
    }
    let plain = format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}");
    // Linux distributions have the name without a version only in their packages for developers.
    let of_system = [PathBuf::from(&plain), format!("{plain}.1").into()];
    let of_python = std::iter::once_with(|| library_in(&SUGGESTED.get().cloned().or_else(python_package)?));
    let mut candidates = of_system.into_iter().chain(of_python.flatten());
    candidates.find_map(|path| open(path).ok()).ok_or(format!("ONNX Runtime was not found; {MEND}"))
}

fn open(path: PathBuf) -> Result<Library, String> {
    let builder = ort::init_from(&path).map_err(|error| error.to_string())?;
    let environment = builder.with_name("cineflow").with_telemetry(false).build();
    let environment = environment.map_err(|error| error.to_string())?;
    // What matters comes back as an error.
    environment.set_log_level(LogLevel::Fatal);
    Ok(Library { path, environment })
}

fn python_package() -> Option<PathBuf> {
    ["python3", "python"].into_iter().find_map(|python| {
        let answer = Command::new(python).args(["-c", ASK_PYTHON]).stdin(Stdio::null()).output().ok()?;
        String::from_utf8(answer.stdout).ok().filter(|_| answer.status.success()).map(PathBuf::from)
    })
}

/// The library's name has the package's version in it, except on Windows.
fn library_in(package: &Path) -> Option<PathBuf> {
    let start = format!("{DLL_PREFIX}onnxruntime.");
    let mut files = package.join("capi").read_dir().ok()?.flatten();
    files.find(|file| file.file_name().to_string_lossy().starts_with(&start)).map(|file| file.path())
}

//! Runs the bundle's programs, within the time that is left.

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const TIME_FOR_ALL: Duration = Duration::from_secs(580);
/// One program that hangs must leave time for the others.
const TIME_FOR_ONE: Duration = Duration::from_secs(240);
/// A case starts no further round after this, so that a slow device gets through them all.
pub const TIME_PER_CASE: Duration = Duration::from_secs(5);

pub type Outcome<T> = Result<T, Failure>;

pub enum Failure {
    /// This machine or bundle lacks what the part needs.
    LeftOut(String),
    Failed {
        problem: String,
        printed: Value,
    },
}

impl<E: std::fmt::Display> From<E> for Failure {
    fn from(problem: E) -> Self {
        Self::Failed { problem: problem.to_string(), printed: Value::Null }
    }
}

pub struct Runner {
    /// The unpacked bundle.
    pub root: PathBuf,
    /// The working folder of every program.
    scratch: tempfile::TempDir,
    started: Instant,
    uses_own_loader: bool,
    adapters: Vec<String>,
}

impl Runner {
    pub fn new() -> Outcome<Self> {
        let root = std::env::current_exe()?.parent().map(Path::to_path_buf).unwrap_or_default();
        let (scratch, started) = (tempfile::tempdir()?, Instant::now());
        let mut runner = Self { root, scratch, started, uses_own_loader: false, adapters: Vec::new() };
        // A server often has its GPU's driver but no Vulkan loader. Where it has one, that is the one to test.
        let with_system_loader = runner.list_adapters().unwrap_or_default();
        runner.uses_own_loader = true;
        let with_own_loader = runner.list_adapters();
        runner.uses_own_loader =
            with_own_loader.as_ref().is_ok_and(|found| found.len() > with_system_loader.len());
        let needs_own = runner.uses_own_loader || with_system_loader.is_empty();
        runner.adapters = if needs_own { with_own_loader? } else { with_system_loader };
        Ok(runner)
    }

    fn list_adapters(&self) -> Outcome<Vec<String>> {
        Ok(self.cineflow(&["devices"])?.lines().map(String::from).collect())
    }

    pub fn machine(&self) -> Value {
        let processors = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        json!({
            "adapters": self.adapters,
            "processor": model.map(|(_, name)| name),
            "cores": std::thread::available_parallelism().map_or(0, usize::from),
            "loader": if self.uses_own_loader { "the bundle's" } else { "the system's" },
            "commit": std::fs::read_to_string(self.root.join("commit")).unwrap_or_default().trim(),
        })
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The folder of public recordings.
    pub fn needs_data(&self) -> Outcome<PathBuf> {
        let reason = || Failure::LeftOut("the bundle was packed without CINEFLOW_DATA".into());
        Some(self.root.join("data")).filter(|folder| folder.exists()).ok_or_else(reason)
    }

    pub fn cineflow(&self, arguments: &[&str]) -> Outcome<String> {
        self.output(self.root.join("bin/cineflow"), arguments)
    }

    /// Runs one of the bundle's benchmarks, and gives its figures.
    pub fn figures(&self, program: &str, arguments: &[&str]) -> Outcome<Value> {
        json_lines(&self.output(self.root.join("bin").join(program), &[arguments, &["--json"]].concat())?)
    }

    /// Gives what the program prints.
    pub fn output(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Outcome<String> {
        let deadline = TIME_FOR_ALL.min(self.elapsed() + TIME_FOR_ONE);
        let (printed, messages) = (self.scratch("printed"), self.scratch("messages"));
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&self.scratch)
            .stdout(File::create(&printed)?)
            .stderr(File::create(&messages)?);
        // What a program that is ended leaves behind then goes with the scratch folder.
        command.env("TMPDIR", self.scratch.path()).env("CINEFLOW_DATA", self.root.join("data"));
        command
            .env("CINEFLOW_SECONDS_PER_CASE", TIME_PER_CASE.as_secs().to_string())
            .env("CINEFLOW_UNET", self.root.join("unet-256.onnx"))
            .env("CINEFLOW_PYTHON", "python3")
            .env("PYTHONPATH", self.searched_first("python", "PYTHONPATH")?);
        if self.uses_own_loader {
            command.env("LD_LIBRARY_PATH", self.searched_first("lib", "LD_LIBRARY_PATH")?);
        }
        let mut child = command.spawn()?;
        while child.try_wait()?.is_none() && self.elapsed() < deadline {
            std::thread::sleep(Duration::from_millis(20));
        }
        let is_late = child.try_wait()?.is_none();
        child.kill()?;
        let (status, printed) = (child.wait()?, std::fs::read_to_string(printed)?);
        if status.success() {
            return Ok(printed);
        }
        let messages = String::from_utf8_lossy(&std::fs::read(messages)?).into_owned();
        let problem =
            if is_late { "it ran out of time".into() } else { format!("{status}: {}", messages.trim()) };
        Err(Failure::Failed { problem, printed: printed.into() })
    }

    /// The value of a search path, with one of the bundle's folders before it.
    fn searched_first(&self, folder: &str, variable: &str) -> Outcome<std::ffi::OsString> {
        let others = std::env::var_os(variable);
        Ok(std::env::join_paths(
            [self.root.join(folder)].into_iter().chain(others.iter().flat_map(std::env::split_paths)),
        )?)
    }
}

pub fn json_lines(text: &str) -> Outcome<Value> {
    Ok(text.lines().map(serde_json::from_str::<Value>).collect::<Result<_, _>>()?)
}

//! What real GPUs and their drivers do, and the software driver does not.
//!
//! `mock_loader.c` stands between the program and the software driver, and makes it act so.

mod host;
mod labels;
mod loops;
mod lost_work;
mod memory;
mod motion_sliders;
mod screens;
mod selftest;
mod sliders;
mod spirv;

use std::path::{Path, PathBuf};
use std::process::Command;

use cineflow::*;

use crate::support::*;

const SOFTWARE: &str = "MOCK_TYPE=0";
const INTEGRATED: &str = "MOCK_TYPE=1";
const DISCRETE: &str = "MOCK_TYPE=2";

/// Runs programs under the mock loader, in a folder that also gets its log and kernels.
struct Mock {
    folder: tempfile::TempDir,
    settings: String,
}

impl Mock {
    /// The settings are `NAME=VALUE`, with spaces between.
    fn new(settings: &str) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), settings: settings.into() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn wrap(&self, mut command: Command) -> Command {
        let loader = std::env::var_os("CINEFLOW_MOCK_LOADER").expect("run this through scripts/test");
        command.env("LD_LIBRARY_PATH", loader).env("MOCK_DUMP", self.folder.path());
        // Debug information names WGSL as the source, which Debian's `spirv-val` does not know.
        command.env("WGPU_DEBUG", "0").env("WGPU_ADAPTER_NAME", "llvmpipe");
        command.envs(self.settings.split_whitespace().map(|setting| setting.split_once('=').unwrap()));
        command
    }

    fn cineflow(&self, arguments: &[&str]) -> Command {
        self.wrap(command(self.folder.path(), arguments))
    }

    #[track_caller]
    fn run(&self, arguments: &[&str], status: i32, words: &[&str]) -> String {
        assert_exit(self.cineflow(arguments).output().unwrap(), status, words)
    }

    fn log(&self) -> Vec<String> {
        std::fs::read_to_string(self.path("log")).unwrap().lines().map(String::from).collect()
    }

    fn report(&self) -> serde_json::Value {
        serde_json::from_slice(&std::fs::read(self.path("report.json")).unwrap()).unwrap()
    }
}

/// Runs `body` in a process of its own under the mock loader, by starting the calling test again.
fn under_mock(settings: &str, body: impl FnOnce()) {
    const INSIDE: &str = "CINEFLOW_IS_UNDER_MOCK";
    if std::env::var_os(INSIDE).is_some() {
        return body();
    }
    let (mock, mut again) = (Mock::new(settings), Command::new(std::env::current_exe().unwrap()));
    again.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]).env(INSIDE, "1");
    assert!(assert_exit(mock.wrap(again).output().unwrap(), 0, &[]).contains("1 passed"));
}

/// Writes a recording of u8 frames.
fn write_frames(path: &Path, [frames, height, width]: [usize; 3], pixels: &[u8]) {
    let pixels = pixels.to_vec();
    let frame = move |index: u64| {
        Image::from_vec(width, height, pixels[index as usize * width * height..][..width * height].to_vec())
            .map(Some)
    };
    Generate::new(frame).length(frames as u64).then(FileWriter::create(path).unwrap()).run().unwrap();
}

/// A step that gives the mean of the square that reaches so far around each pixel, with plain loops.
fn mean_step(reach: usize) -> String {
    format!(
        "wgsl:code=fn pixel(at: vec3<i32>) -> f32 {{ var sum = 0.0;
            for (var y = -{reach}; y <= {reach}; y++) {{
                for (var x = -{reach}; x <= {reach}; x++) {{ sum += sample_image(at + vec3(x, y, 0)); }}
            }}
            return sum / {}.0; }}",
        (2 * reach + 1).pow(2)
    )
}

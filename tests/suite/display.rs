//! Drives real windows on a virtual display, with Xvfb, xdotool and ImageMagick.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use image::RgbImage;

use crate::support::eventually;

/// A process that ends with the test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Process {
    pub fn exit_code(&mut self) -> Option<i32> {
        eventually("the program exits", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}

/// A command that runs one of the examples.
pub fn example(name: &str) -> Command {
    // `cargo test` builds the examples, unless it is told to run only some targets.
    let path = std::path::Path::new(env!("CARGO_BIN_EXE_cineflow")).with_file_name("examples").join(name);
    assert!(path.exists(), "run `cargo build --examples` first");
    Command::new(path)
}

pub struct Display {
    name: String,
    _server: Process,
}

impl Display {
    pub fn start() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "1280x1024x24", "-noreset", "-nolisten", "tcp"];
        let mut server = Process(
            Command::new("Xvfb")
                .args(arguments)
                .stdout(Stdio::piped())
                .spawn()
                .expect("Xvfb is missing; run scripts/test"),
        );
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { name: format!(":{number}"), _server: server }
    }

    pub fn spawn(&self, command: &mut Command) -> Process {
        Process(command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY").spawn().unwrap())
    }

    pub fn tool(&self, program: &str, arguments: &[&str]) -> Vec<u8> {
        Command::new(program)
            .args(arguments)
            .env("DISPLAY", &self.name)
            .output()
            .expect("a tool is missing; run scripts/test")
            .stdout
    }

    pub fn search(&self, title: &str) -> Option<String> {
        String::from_utf8(self.tool("xdotool", &["search", "--onlyvisible", "--name", title]))
            .unwrap()
            .lines()
            .next()
            .map(String::from)
    }

    pub fn find(&self, title: &str) -> String {
        eventually("the window opens", || self.search(title).is_some());
        self.search(title).unwrap()
    }

    /// Waits for a screenshot that `is_right`. If none is, the last is saved to look at.
    #[track_caller]
    pub fn wait_until(&self, window: &str, is_right: impl Fn(&RgbImage) -> bool) -> RgbImage {
        let saved =
            std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("window{}.png", self.name));
        let mut last = RgbImage::default();
        eventually(&format!("the expected picture shows; see {}", saved.display()), || {
            let png = self.tool("import", &["-silent", "-window", window, "png24:-"]);
            std::fs::write(&saved, &png).unwrap();
            last = image::load_from_memory(&png).map(|shot| shot.to_rgb8()).unwrap_or_default();
            last.width() > 0 && is_right(&last)
        });
        last
    }

    #[track_caller]
    pub fn wait_for(&self, window: &str, expected: &RgbImage) {
        self.wait_until(window, |shot| shot == expected);
    }

    pub fn press_escape(&self, window: &str) {
        self.tool("xdotool", &["windowfocus", "--sync", window, "key", "Escape"]);
    }
}

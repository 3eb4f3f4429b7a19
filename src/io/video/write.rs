//! Encodes frames as H.264 in MP4, each at its own time.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use super::SPACING_COMMENT;
use super::ffmpeg::{self, Process};
use crate::Result;
use crate::frame::ImageSpec;
use crate::staged_file::StagedFile;

/// MPEG's clock, which the usual frame rates divide.
const TICKS_PER_SECOND: u32 = 90_000;

/// Frames reach ffmpeg as IVF, the simplest container that gives each a time.
pub struct Encoder {
    // Ended before its file is removed.
    process: Process,
    file: StagedFile,
    first_time: Option<Duration>,
    next_tick: u64,
}

impl Encoder {
    /// `spec` is 2D, of u8 or u16, with 1, 3 or 4 channels.
    pub fn start(path: &Path, spec: &ImageSpec) -> Result<Self> {
        let file = StagedFile::create(path)?;
        let mut command = ffmpeg::command("ffmpeg");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .args(["-y", "-f", "ivf", "-c:v", "rawvideo", "-i", "-"]);
        // Players need even sides, and guess the color matrix from the size unless it is stated.
        let [x, y, _] = spec.geometry().spacing().unwrap_or([1.0; 3]);
        let filters = format!(
            "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,setsar=sar={}:max=1000",
            x / y
        );
        command.args(["-vf", &filters, "-pix_fmt", "yuv420p", "-colorspace", "bt709", "-color_range", "tv"]);
        command.args([
            "-c:v",
            "libx264",
            "-preset",
            "veryfast",
            "-crf",
            "17",
            "-bf",
            "0",
            "-fps_mode",
            "passthrough",
        ]);
        command.args([
            "-enc_time_base",
            &format!("1:{TICKS_PER_SECOND}"),
            "-video_track_timescale",
            &TICKS_PER_SECOND.to_string(),
        ]);
        if spec.geometry().spacing().is_some() {
            command.args(["-metadata", &format!("comment={SPACING_COMMENT}{x},{y}")]);
        }
        command.args(["-movflags", "+faststart", "-f", "mp4"]).arg(ffmpeg::file_argument(file.hidden_path()));
        let mut this =
            Self { process: Process::start(&mut command, path)?, file, first_time: None, next_tick: 0 };
        let code: &[u8; 4] = match (spec.channels(), spec.dtype().size()) {
            (1, 1) => b"Y800",
            (1, _) => b"Y1\0\x10",
            (3, 1) => b"RGB\x18",
            (3, _) => b"RGB\x30",
            (_, 1) => b"RGBA",
            _ => b"RBA\x40",
        };
        let [width, height] = [spec.width(), spec.height()].map(|side| (side as u16).to_le_bytes());
        this.send(&[
            b"DKIF\0\0\x20\0",
            code,
            &width,
            &height,
            &TICKS_PER_SECOND.to_le_bytes(),
            &[1],
            &[0; 11],
        ])?;
        Ok(this)
    }

    fn send(&mut self, parts: &[&[u8]]) -> Result<()> {
        let sent = self
            .process
            .child
            .stdin
            .as_mut()
            .map(|input| parts.iter().try_for_each(|part| input.write_all(part)));
        if matches!(sent, Some(Ok(()))) {
            Ok(())
        } else {
            self.process.succeeds();
            Err(self.failure())
        }
    }

    fn failure(&mut self) -> crate::Error {
        self.process.failure(
            "the video cannot be written",
            "check the disk, and that ffmpeg is 5.1 or later and has libx264",
        )
    }

    pub fn add(&mut self, pixels: &[u8], time: Duration) -> Result<()> {
        let elapsed = time.saturating_sub(*self.first_time.get_or_insert(time));
        let tick = ((elapsed.as_secs_f64() * f64::from(TICKS_PER_SECOND)).round() as u64).max(self.next_tick);
        self.next_tick = tick.saturating_add(1);
        self.send(&[&(pixels.len() as u32).to_le_bytes(), &tick.to_le_bytes(), pixels])
    }

    pub fn complete(mut self, path: &Path) -> Result<()> {
        // Some versions end with status 0 on a full disk.
        if !self.process.succeeds() || self.process.has_complained() {
            return Err(self.failure());
        }
        self.file.commit_as(path)
    }
}

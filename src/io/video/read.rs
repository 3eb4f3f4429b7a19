//! Plays a video file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::ffmpeg::{self, Process};
use super::probe::{self, MEND, ONLY_VIDEO_FILES, Probe};
use crate::frame::{Frame, Image, ImageSpec};
use crate::io::recording::{Recording, frame_bytes};
use crate::{Error, Result};

/// Decoding this many frames takes about as long as starting ffmpeg again.
const MAX_FRAMES_TO_SKIP: u64 = 32;

struct Video {
    path: PathBuf,
    probe: Probe,
    /// The running decoder, and the number of the frame that it gives next.
    decoder: Option<(Process, u64)>,
}

pub(in crate::io) fn open(path: &Path) -> Result<Box<dyn Recording>> {
    let probe = probe::read(path)?;
    frame_bytes(path, &probe.spec)?;
    Ok(Box::new(Video { path: path.into(), probe, decoder: None }))
}

impl Video {
    fn start(&self, first: usize) -> Result<Process> {
        let Probe { spec, times, is_indexed, .. } = &self.probe;
        let mut command = ffmpeg::command("ffmpeg");
        command.args(ONLY_VIDEO_FILES).args(["-nostdin", "-xerror", "-noautorotate"]);
        let jumps =
            *is_indexed && first > 0 && times[first] - times[first - 1] > 1e-5 && times[first - 1] >= 0.0;
        if jumps {
            command.args([
                "-seek_timestamp",
                "1",
                "-ss",
                &format!("{:.6}", times[first].midpoint(times[first - 1])),
            ]);
        }
        command.arg("-i").arg(ffmpeg::file_argument(&self.path));
        let format =
            [["gray", "gray16le"], ["rgb24", "rgb48le"]][spec.channels() / 3][spec.dtype().size() - 1];
        command.args([
            "-map",
            "0:V:0",
            "-vf",
            &format!("trim=start_frame={}", if jumps { 0 } else { first }),
        ]);
        command.args([
            "-fps_mode",
            "passthrough",
            "-enc_time_base",
            "1:1000000",
            "-f",
            "rawvideo",
            "-pix_fmt",
            format,
            "-",
        ]);
        Process::start(&mut command, &self.path)
    }

    fn damage(&self) -> Option<Error> {
        match &self.probe.damage {
            Some(Error::File { problem, .. }) => Some(Error::file(&self.path, problem)),
            _ => None,
        }
    }
}

impl Recording for Video {
    fn frames(&self) -> u64 {
        self.probe.times.len() as u64
    }

    fn spec(&self) -> ImageSpec {
        self.probe.spec
    }

    fn read(&mut self, index: u64) -> Result<Frame<Image>> {
        // The frames before the last are whole, so they are played first.
        if index + 1 == self.frames() {
            self.check()?;
        }
        let is_near = |(_, next): &(Process, u64)| {
            index.checked_sub(*next).is_some_and(|ahead| ahead <= MAX_FRAMES_TO_SKIP)
        };
        let (mut process, next) = match self.decoder.take().filter(is_near) {
            Some(decoder) => decoder,
            None => (self.start(index as usize)?, index),
        };
        let image = Image::filled(self.spec(), |bytes| {
            (next..=index)
                .try_for_each(|_| process.read(bytes))
                .map_err(|_| process.failure("the video is truncated or damaged", MEND))
        })?;
        self.decoder = Some((process, index + 1));
        Ok(self.fields(index).unwrap_or(Frame::new(())).carrying(image))
    }

    fn fields(&self, index: u64) -> Option<Frame<()>> {
        let Probe { times, is_timed, metadata, .. } = &self.probe;
        let time = Duration::try_from_secs_f64(times[index as usize] - times[0]).ok().filter(|_| *is_timed);
        Some(time.into_iter().fold(Frame::new(()).with_metadata(metadata.clone()), Frame::with_time))
    }

    fn check(&mut self) -> Result<()> {
        self.damage().map_or(Ok(()), Err)
    }
}

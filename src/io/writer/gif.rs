//! An animated GIF that loops. Gray is exact, and so is a frame of at most 256 colors.

use std::path::Path;
use std::time::Duration;

use crate::frame::Image;
use crate::staged_file::StagedFile;
use crate::{Error, Result};

/// Delays are in hundredths of a second. Players stretch any under 2 to 10.
const MIN_DELAY: u64 = 2;
/// From 1 to 30; the quantizer looks at one pixel in so many.
const SAMPLING: i32 = 10;

pub(super) struct Gif {
    encoder: gif::Encoder<StagedFile>,
    /// A frame's delay is known when the next comes.
    waiting: Option<gif::Frame<'static>>,
    first_time: Option<Duration>,
    written_delays: u64,
}

fn failed(path: &Path) -> impl Fn(gif::EncodingError) -> Error {
    move |cause| match cause {
        gif::EncodingError::Io(cause) => Error::writing(path)(cause),
        cause => Error::file(path, format!("the GIF cannot be written ({cause}); write .mp4")),
    }
}

impl Gif {
    /// `first` is 2D, of u8, with 1, 3 or 4 channels.
    pub fn start(path: &Path, first: &Image) -> Result<Self> {
        let (spec, grays) = (first.spec(), (0..=255).flat_map(|gray| [gray; 3]).collect::<Vec<u8>>());
        let mut encoder =
            gif::Encoder::new(StagedFile::create(path)?, spec.width() as u16, spec.height() as u16, &grays)
                .map_err(failed(path))?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed(path))?;
        Ok(Self { encoder, waiting: None, first_time: None, written_delays: 0 })
    }

    pub fn add(&mut self, image: &Image, time: Duration, path: &Path) -> Result<()> {
        let (spec, pixels) = (image.spec(), image.array().read_bytes()?);
        let (width, height) = (spec.width() as u16, spec.height() as u16);
        let mut frame = match spec.channels() {
            1 => gif::Frame::from_indexed_pixels(width, height, pixels.to_vec(), None),
            channels => {
                let rgb: Vec<u8> = pixels.chunks(channels).flat_map(|pixel| &pixel[..3]).copied().collect();
                gif::Frame::from_rgb_speed(width, height, &rgb, SAMPLING)
            }
        };
        // Counted from the start, so that rounding does not add up.
        let due = ((time.saturating_sub(*self.first_time.get_or_insert(time)).as_millis() + 5) / 10) as u64;
        frame.delay = due.saturating_sub(self.written_delays).clamp(MIN_DELAY, u16::MAX.into()) as u16;
        let delay = frame.delay;
        if let Some(before) = self.waiting.replace(frame) {
            self.written_delays += u64::from(delay);
            self.encoder.write_frame(&gif::Frame { delay, ..before }).map_err(failed(path))?;
        }
        Ok(())
    }

    /// The last frame stays as long as the one before.
    pub fn complete(mut self, path: &Path) -> Result<()> {
        self.waiting.iter().try_for_each(|last| self.encoder.write_frame(last)).map_err(failed(path))?;
        self.encoder.into_inner().map_err(failed(path))?.commit_as(path)
    }
}

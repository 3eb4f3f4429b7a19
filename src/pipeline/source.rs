//! Opens whatever an input's text names.

use std::path::{Path, PathBuf};

use crate::{
    Camera, Error, FileStreamer, Graph, IgtlAddress, IgtlSource, NodeId, Pace, Ports, Result,
    SimulatedEchoes, SimulatedHeart,
};

const CAMERA: &str = "camera:";
const SIMULATED: &str = "simulated:";
/// Of a simulation that has no end of its own, unless it loops or has a limit.
const USUAL_PULSES: u64 = 64;

/// How a [`Pipeline`](crate::Pipeline)'s sources play. What is set here outranks a pipeline file.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SourceOptions {
    pub(crate) pace: Pace,
    pub(crate) limit: Option<u64>,
    pub(crate) is_looping: Option<bool>,
    pub(crate) slices: bool,
    pub(crate) is_buffered: bool,
    /// A link's transforms are wanted, and not its images.
    pub(crate) wants_tracking: bool,
    pub(crate) input: Option<PathBuf>,
}

impl SourceOptions {
    /// Sets when a recording's frames are sent.
    pub fn pace(self, pace: Pace) -> Self {
        Self { pace, ..self }
    }

    /// Ends after this many frames.
    pub fn limit(self, frames: u64) -> Self {
        Self { limit: Some(frames), ..self }
    }

    /// Sets whether a recording starts again at its end.
    pub fn looping(self, is_looping: bool) -> Self {
        Self { is_looping: Some(is_looping), ..self }
    }

    /// As [`FileStreamer::slices`].
    pub fn slices(self) -> Self {
        Self { slices: true, ..self }
    }

    /// As [`IgtlSource::buffered`].
    pub fn buffered(self) -> Self {
        Self { is_buffered: true, ..self }
    }

    /// Plays this in place of a pipeline file's first source.
    pub fn input(self, input: impl Into<PathBuf>) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    pub(crate) fn names_a_file(input: &Path) -> bool {
        !input.to_str().is_some_and(|text| {
            IgtlAddress::is_one(text) || text.starts_with(CAMERA) || text.starts_with(SIMULATED)
        })
    }

    /// Also gives the number of frames, if they end.
    pub(super) fn add_source(&self, graph: &mut Graph, input: &Path) -> Result<(NodeId, Option<u64>)> {
        let (text, limit, is_looping) =
            (input.to_string_lossy(), self.limit.unwrap_or(u64::MAX), self.is_looping == Some(true));
        if Self::names_a_file(input) {
            let source = FileStreamer::open(input)?.pace(self.pace).limit(limit);
            let source = if self.slices { source.slices() } else { source };
            let frames = (!is_looping).then(|| source.frame_count().min(limit)).or(self.limit);
            let node = match if is_looping { source.looping() } else { source } {
                source if source.holds_channel_data() => graph.add(source.channel_data()?).node(),
                source if source.holds_beam_data() => graph.add(source.beam_data()).node(),
                source => graph.add(source).node(),
            };
            return Ok((node, frames));
        }
        let heart = || SimulatedHeart::new().pace(self.pace).limit(limit);
        let node = match text.strip_prefix(SIMULATED) {
            Some(_) if self.slices => {
                return Err(Error::parameter("input", text, "a recording, as a simulation has no slices"));
            }
            Some("heart") if is_looping => graph.add(heart().looping()).node(),
            Some("heart") => graph.add(heart()).node(),
            Some("vessel") => {
                let limit = self.limit.unwrap_or(if is_looping { u64::MAX } else { USUAL_PULSES });
                graph.add(SimulatedEchoes::vessel().pace(self.pace).limit(limit)).node()
            }
            Some(other) => return Err(Error::unknown("simulation", other, ["heart", "vessel"])),
            None if is_looping || self.slices || matches!(self.pace, Pace::Fps(_)) => {
                return Err(Error::parameter(
                    "input",
                    text,
                    "a recording, as a live input cannot loop, be paced or be sliced",
                ));
            }
            None if let Some(name) = text.strip_prefix(CAMERA) => graph.add(camera(name).limit(limit)).node(),
            None => match IgtlSource::open(text.parse()?)?.limit(limit) {
                link if self.wants_tracking => graph.add(link.tracking()).node(),
                link if self.is_buffered => graph.add(link.buffered()).node(),
                link => graph.add(link).node(),
            },
        };
        Ok((node, self.limit))
    }
}

/// From `DEVICE?option=value&option=value`.
fn camera(text: &str) -> Camera {
    let (device, options) = text.split_once('?').unwrap_or((text, ""));
    let options = options.split_terminator('&').map(|option| option.split_once('=').unwrap_or((option, "")));
    let (drivers, options): (Vec<_>, Vec<_>) = options.partition(|(name, _)| *name == "driver");
    let camera =
        drivers.last().map_or_else(|| Camera::new(device), |(_, driver)| Camera::with_driver(driver, device));
    options.into_iter().fold(camera, |camera, (name, value)| camera.option(name, value))
}

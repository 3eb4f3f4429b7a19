//! Starts a pipeline at whatever `INPUT` names.

use std::path::Path;

use super::arguments::Input;
use crate::{Camera, Error, FileStreamer, IgtlAddress, IgtlSource, Pace, Pipeline, Result};

const CAMERA: &str = "camera:";

/// How the frames are to be used.
#[derive(Default)]
pub(super) struct Use {
    pub pace: Pace,
    pub limit: Option<u64>,
    pub is_looping: bool,
    /// They go to a file, so a live source should keep them if it can.
    pub is_recorded: bool,
    /// They go straight into a table, so a link's tracking is wanted.
    pub is_tabulated: bool,
}

pub(super) fn is_live(input: &Path) -> bool {
    input.to_str().is_some_and(|text| IgtlAddress::is_one(text) || text.starts_with(CAMERA))
}

pub(super) fn recording(input: &Input) -> Result<FileStreamer> {
    FileStreamer::open(&input.input)
        .map(|recording| if input.slices { recording.slices() } else { recording })
}

/// Also gives the number of frames, if they end.
pub(super) fn open(input: &Input, usage: &Use) -> Result<(Pipeline, Option<u64>)> {
    let (text, limit) = (input.input.to_string_lossy(), usage.limit.unwrap_or(u64::MAX));
    if !is_live(&input.input) {
        let source = recording(input)?.pace(usage.pace).limit(limit);
        let frames = (!usage.is_looping).then_some(source.frame_count());
        let pipeline = match if usage.is_looping { source.looping() } else { source } {
            source if source.holds_channel_data() => Pipeline::new(source.channel_data()?),
            source if source.holds_beam_data() => Pipeline::new(source.beam_data()),
            source => Pipeline::new(source),
        };
        return Ok((pipeline, frames));
    }
    if usage.is_looping || input.slices || matches!(usage.pace, Pace::Fps(_)) {
        return Err(Error::parameter(
            "INPUT",
            text,
            "a recording, or leave out `--loop`, `--fps` and `--slices`",
        ));
    }
    if let Some(camera) = text.strip_prefix(CAMERA) {
        let (device, options) = camera.split_once('?').unwrap_or((camera, ""));
        let options: Vec<_> = options
            .split_terminator('&')
            .map(|option| option.split_once('=').unwrap_or((option, "")))
            .collect();
        let driver = options.iter().find(|(name, _)| *name == "driver");
        let camera =
            driver.map_or_else(|| Camera::new(device), |(_, driver)| Camera::with_driver(driver, device));
        let camera = options
            .iter()
            .filter(|(name, _)| *name != "driver")
            .fold(camera, |camera, (name, value)| camera.option(name, value));
        return Ok((Pipeline::new(camera.limit(limit)), None));
    }
    let source = IgtlSource::open(text.parse()?)?.limit(limit);
    let pipeline = match usage {
        Use { is_tabulated: true, .. } => Pipeline::new(source.tracking()),
        Use { is_recorded: true, .. } => Pipeline::new(source.buffered()),
        _ => Pipeline::new(source),
    };
    Ok((pipeline, None))
}

//! Asks ffprobe for a video's size and the time of each frame. Nothing is decoded.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::SPACING_COMMENT;
use super::ffmpeg::{self, Process};
use crate::array::DType;
use crate::frame::{Geometry, ImageSpec};
use crate::{Error, Result};

/// A playlist that is named as a video must not make ffmpeg open other files or hosts.
pub(super) const ONLY_VIDEO_FILES: [&str; 4] = [
    "-protocol_whitelist",
    "file",
    "-format_whitelist",
    "mov,matroska,avi,asf,mpeg,mpegts,mpegvideo,flv,ogg,gif,yuv4mpegpipe",
];
pub(super) const MEND: &str = "restore the file, or export it again";

pub(super) struct Probe {
    pub spec: ImageSpec,
    /// In seconds on the file's clock, rising.
    pub times: Vec<f64>,
    /// Whether ffmpeg can jump to a time and lose no frame after it.
    pub is_indexed: bool,
    /// What ffprobe found wrong with an indexed file. Others may start or end anywhere.
    pub damage: Option<Error>,
}

pub(super) fn read(path: &Path) -> Result<Probe> {
    let entries = "packet=pts_time,flags:stream=width,height,pix_fmt,r_frame_rate:stream_side_data=rotation:format=format_name:format_tags=comment";
    let mut command = ffmpeg::command("ffprobe");
    command.args(ONLY_VIDEO_FILES).args([
        "-select_streams",
        "V:0",
        "-show_entries",
        entries,
        "-of",
        "default=noprint_wrappers=1",
    ]);
    let mut process = Process::start(command.arg(ffmpeg::file_argument(path)), path)?;
    let (mut values, mut times, mut time) = (HashMap::new(), Vec::new(), None);
    for line in process.child.stdout.take().into_iter().flat_map(|output| BufReader::new(output).split(b'\n'))
    {
        match String::from_utf8_lossy(&line.map_err(Error::reading(path))?).trim().split_once('=') {
            Some(("pts_time", text)) => time = text.parse::<f64>().ok(),
            // A clip that was cut keeps frames that are only there to decode others.
            Some(("flags", flags)) => times.extend((!flags.contains('D')).then_some(time.take())),
            Some((key, value)) => drop(values.entry(key.to_lowercase()).or_insert(value.to_string())),
            None => {}
        }
    }
    let value = |key: &str| values.get(key).map_or("", String::as_str);
    let size = value("width").parse().ok().zip(value("height").parse().ok());
    let (true, Some((width, height)), false) = (process.succeeds(), size, times.is_empty()) else {
        return Err(process.failure("no video can be read from this file", MEND));
    };
    let format = value("pix_fmt");
    let is_deep = ["10", "12", "14", "16", "48", "64"]
        .iter()
        .any(|bits| format.trim_end_matches(['l', 'b', 'e']).ends_with(bits) && format.ends_with('e'));
    let spec = ImageSpec::new(width, height, if is_deep { DType::U16 } else { DType::U8 })
        .with_channels(if format.starts_with("gray") { 1 } else { 3 })
        .with_geometry(geometry(value("tag:comment"), value("rotation")));
    let stated: Option<Vec<f64>> = times.iter().copied().collect();
    let is_indexed =
        stated.is_some() && ["mov", "matroska"].iter().any(|name| value("format_name").starts_with(name));
    // AVI has no times, only a rate.
    let rate = value("r_frame_rate")
        .split_once('/')
        .and_then(|(frames, seconds)| Some(frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?));
    let mut times = stated
        .unwrap_or_else(|| (0..times.len()).map(|frame| frame as f64 / rate.unwrap_or(f64::NAN)).collect());
    times.sort_by(f64::total_cmp);
    let damage = (is_indexed && process.has_complained())
        .then(|| process.failure("the video is truncated or damaged", MEND));
    Ok(Probe { spec, times, is_indexed, damage })
}

/// `rotation` is in degrees counterclockwise, as phones record it.
fn geometry(comment: &str, rotation: &str) -> Geometry {
    let spacing = comment.strip_prefix(SPACING_COMMENT).and_then(|text| text.split_once(','));
    let spacing = spacing.map_or([0.0; 3], |(x, y)| [x, y, "1"].map(|step| step.parse().unwrap_or(0.0)));
    let turns = (rotation.parse().unwrap_or(0.0f64) / 90.0).round().rem_euclid(4.0) as usize;
    let (cosine, sine) = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)][turns];
    Geometry::default().with_spacing(spacing).with_direction([
        [cosine, 0.0 - sine, 0.0],
        [sine, cosine, 0.0],
        [0.0, 0.0, 1.0],
    ])
}

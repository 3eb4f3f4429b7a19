//! Asks ffprobe for a video's size and the time of each frame. Nothing is decoded.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::Comment;
use super::ffmpeg::{self, Process};
use crate::array::DType;
use crate::frame::{Geometry, ImageSpec, Metadata, ValueRange};
use crate::{Error, Result};

/// A playlist that is named as a video must not make ffmpeg open other files or hosts.
pub(super) const ONLY_VIDEO_FILES: [&str; 4] = [
    "-protocol_whitelist",
    "file",
    "-format_whitelist",
    "mov,matroska,avi,asf,mpeg,mpegts,mpegvideo,flv,ogg,gif,yuv4mpegpipe",
];
pub(super) const MEND: &str = "restore the file, or export it again";
/// ffmpeg's names for the codecs that always keep every value.
const LOSSLESS_CODECS: [&str; 21] = [
    "apng",
    "bmp",
    "camstudio",
    "ffv1",
    "ffvhuff",
    "gif",
    "huffyuv",
    "lagarith",
    "ljpeg",
    "magicyuv",
    "msrle",
    "mszh",
    "png",
    "qtrle",
    "r210",
    "rawvideo",
    "tscc",
    "utvideo",
    "v210",
    "zlib",
    "zmbv",
];

pub(super) struct Probe {
    pub spec: ImageSpec,
    /// In seconds on the file's clock, rising.
    pub times: Vec<f64>,
    /// Whether those times are the ones at which the frames were taken.
    pub is_timed: bool,
    pub metadata: Metadata,
    /// Whether ffmpeg can jump to a time and lose no frame after it.
    pub is_indexed: bool,
    /// What ffprobe found wrong with an indexed file. Others may start or end anywhere.
    pub damage: Option<Error>,
}

pub(super) fn read(path: &Path) -> Result<Probe> {
    let entries = "packet=pts_time,flags:stream=width,height,codec_name,pix_fmt,sample_aspect_ratio,r_frame_rate:stream_side_data=displaymatrix:format=format_name:format_tags=comment";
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
        let line = String::from_utf8_lossy(&line.map_err(Error::reading(path))?).into_owned();
        // The rows of a matrix follow its name, each as `00000000: a b c`.
        match line.trim().split_once(['=', if line.starts_with("0000000") { ':' } else { '=' }]) {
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
    let comment = Comment::parse(value("tag:comment"));
    let geometry = Geometry::default().with_direction(direction([value("00000000"), value("00000001")]));
    let geometry = match ratio(value("sample_aspect_ratio"), ':').filter(|shape| *shape != 1.0) {
        Some(width_over_height) => geometry.with_pixel_aspect(width_over_height.recip()),
        None => geometry,
    };
    // ffmpeg stretches values of 10 or 12 bits over all 16.
    let dtype = if is_deep { DType::U16 } else { DType::U8 };
    let spec = ImageSpec::new(width, height, dtype)
        .with_channels(if format.starts_with("gray") { 1 } else { 3 })
        .with_geometry(calibrated(geometry, &comment, [width, height], path))
        .with_range(ValueRange::of_type(dtype));
    let mut metadata = Metadata::default();
    if !LOSSLESS_CODECS.contains(&value("codec_name")) {
        metadata.set_lossy();
    }
    let stated: Option<Vec<f64>> = times.iter().copied().collect();
    let is_indexed =
        stated.is_some() && ["mov", "matroska"].iter().any(|name| value("format_name").starts_with(name));
    // AVI has no times, only a rate.
    let rate = ratio(value("r_frame_rate"), '/');
    let mut times = stated
        .unwrap_or_else(|| (0..times.len()).map(|frame| frame as f64 / rate.unwrap_or(f64::NAN)).collect());
    times.sort_by(f64::total_cmp);
    let damage = (is_indexed && process.has_complained())
        .then(|| process.failure("the video is truncated or damaged", MEND));
    Ok(Probe { spec, times, is_timed: !comment.is_untimed, metadata, is_indexed, damage })
}

fn ratio(text: &str, separator: char) -> Option<f64> {
    let (above, below) = text.split_once(separator)?;
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
}

/// Adds the comment's spacing, unless the video no longer has the size that it was meant for.
fn calibrated(geometry: Geometry, comment: &Comment, size: [usize; 2], path: &Path) -> Geometry {
    let Some([x, y]) = comment.spacing else { return geometry };
    let [width, height] = comment.size.unwrap_or(size);
    // A square video that was turned has its old size, but pixels of another shape.
    let is_turned = geometry.pixel_aspect().is_some_and(|aspect| (aspect * x / y - 1.0).abs() > 0.05);
    if [width, height] == size && !is_turned {
        return geometry.with_spacing([x, y, 1.0]);
    }
    crate::notice(format_args!(
        "`{}`: the video's spacing is for {width}x{height} pixels, but its size or shape has changed, so that is not used; \
         if you know the spacing, give it with the step `spacing`",
        path.display()
    ));
    geometry
}

/// The quarter turn or mirror that a player applies. The rows of the display matrix say where x and y go.
fn direction(rows: [&str; 2]) -> [[f64; 3]; 3] {
    let [x, y] = rows.map(|row| {
        let mut factors = row.split_whitespace().map(|word| word.parse().unwrap_or(0.0f64));
        let [right, down] = [factors.next(), factors.next()].map(Option::unwrap_or_default);
        if right.abs() >= down.abs() { [right.signum(), 0.0, 0.0] } else { [0.0, down.signum(), 0.0] }
    });
    if x[0].abs() == y[0].abs() { Geometry::default().direction() } else { [x, y, [0.0, 0.0, 1.0]] }
}

//! The command that describes an input.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;

use super::arguments::Info;
use crate::io::Privacy;
use crate::{AnyImage, Error, FileStreamer, ForEach, Frame, ImageSpec, Pipeline, Result, SourceOptions};

struct Facts {
    /// `None` for a live input.
    frames: Option<u64>,
    spec: ImageSpec,
    /// Each frame's time and metadata, or none.
    fields: Vec<Frame<()>>,
}

/// More frames than this are not listed one by one.
const MAX_LISTED_FRAMES: u64 = 1 << 20;

fn facts(info: &Info) -> Result<Facts> {
    if !SourceOptions::names_a_file(&info.input.input) {
        let first = Arc::new(Mutex::new(None));
        let kept = first.clone();
        let keep = ForEach::new(move |frame: Frame<AnyImage>| {
            *kept.lock() = Some(frame);
            Ok(())
        });
        Pipeline::open(&info.input.input, &SourceOptions::default().limit(1))?.end(keep)?.run()?;
        let frame = first.lock().take().ok_or(Error::Ended)?;
        return Ok(Facts { frames: None, spec: *frame.spec(), fields: vec![frame.carrying(())] });
    }
    let recording = FileStreamer::open(&info.input.input)?;
    let mut recording = if info.input.slices { recording.slices() } else { recording };
    recording.check()?;
    let frames = recording.frame_count();
    let fields = (0..frames.min(MAX_LISTED_FRAMES)).map_while(|index| recording.fields(index)).collect();
    Ok(Facts { frames: Some(frames), spec: recording.first_spec(), fields })
}

pub(super) fn describe(info: &Info) -> Result<String> {
    let Facts { frames, spec, fields } = facts(info)?;
    let time = |frame: &Frame<()>| frame.stamp().is_timed().then(|| frame.stamp().time().as_secs_f64());
    let timed: Vec<(usize, f64)> =
        fields.iter().enumerate().filter_map(|(index, frame)| Some((index, time(frame)?))).collect();
    let fps = timed
        .first()
        .zip(timed.last())
        .map(|(first, last)| (last.0 - first.0) as f64 / (last.1 - first.1))
        .filter(|fps| fps.is_normal() && *fps > 0.0);
    let mut transforms = BTreeMap::new();
    for (index, frame) in fields.iter().enumerate() {
        for (name, matrix) in frame.metadata().transforms() {
            transforms.entry(name).or_insert_with(BTreeMap::new).insert(index, matrix);
        }
    }
    if info.json {
        let mut privacy = Privacy::default();
        privacy.keeps_patient_fields = info.keep_patient_fields;
        let metadata = fields.first().map(|first| privacy.filter(first.metadata())).unwrap_or_default();
        let by_frame = |poses: &BTreeMap<usize, [[f64; 4]; 4]>| {
            (0..fields.len()).map(|index| poses.get(&index).copied()).collect::<Vec<_>>()
        };
        let info = json!({
            "frames": frames,
            "shape": spec.shape(),
            "dtype": spec.dtype().numpy_name(),
            "spacing_mm": spec.spacing(),
            "origin_mm": spec.geometry().origin(),
            "direction": spec.geometry().direction(),
            "fps": fps,
            "times_s": (!timed.is_empty()).then(|| fields.iter().map(time).collect::<Vec<_>>()),
            "transforms": transforms.iter().map(|(name, poses)| (*name, by_frame(poses))).collect::<BTreeMap<_, _>>(),
            "metadata": metadata.iter().collect::<BTreeMap<_, _>>(),
        });
        return Ok(format!("{info}\n"));
    }
    let spacing = spec.spacing().map(|spacing| {
        spacing.iter().map(|step| (*step as f32).to_string()).collect::<Vec<_>>().join(" x ") + " mm"
    });
    let tools: Vec<String> = transforms
        .iter()
        .map(|(name, poses)| format!("{} ({} valid)", name.escape_debug(), poses.len()))
        .collect();
    let has_burned_in_text = fields.first().is_some_and(|first| first.metadata().has_burned_in_text());
    let lines = [
        ("frames", Some(frames.map_or("live".into(), |frames| frames.to_string()))),
        ("frame", Some(if spec.pixels() == 0 { "none; tracking only".into() } else { spec.to_string() })),
        ("spacing", spacing.or(Some("unknown".into()))),
        ("rate", fps.map(|fps| format!("{fps:.*} frames/s", if fps < 1.0 { 4 } else { 2 }))),
        ("pixels", has_burned_in_text.then(|| "show who the patient is, says the file".into())),
        ("tracking", (!tools.is_empty()).then(|| tools.join(", "))),
    ];
    Ok(lines.into_iter().filter_map(|(name, value)| Some(format!("{name:9}{}\n", value?))).collect())
}

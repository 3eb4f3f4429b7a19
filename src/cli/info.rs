//! The command that describes an input.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;

use super::arguments::{Info, Input};
use super::ecg::EcgFacts;
use super::meaning;
use crate::frame::AnyImage;
use crate::io::Privacy;
use crate::io::export::{Export, Series};
use crate::pipeline::SourceOptions;
use crate::{Error, FileStreamer, ForEach, Frame, ImageSpec, Pipeline, Registry, Result};

struct Facts {
    /// This is `None` for an input that has no end.
    frames: Option<u64>,
    /// This is `None` for a source that sends no images.
    spec: Option<ImageSpec>,
    /// Each frame's time and metadata, or none.
    fields: Vec<Frame<()>>,
    /// The name and kind of each output of a registered source.
    outputs: Vec<(&'static str, String)>,
    ecg: Option<EcgFacts>,
}

/// More frames than this are not listed one by one.
const MAX_LISTED_FRAMES: u64 = 1 << 20;

/// Describes a registered source, by its next image if it sends any.
fn source_facts(info: &Info, registry: &Registry) -> Result<Facts> {
    let options = SourceOptions {
        slices: info.input.slices,
        volume: info.input.volume,
        selection: info.input.choice.selection(),
        ..SourceOptions::default()
    };
    let pipeline = Pipeline::open_with(registry, &info.input.input, &options)?;
    let outputs = pipeline.ports().iter().map(|port| (port.name, port.kind.name())).collect();
    let mut facts =
        Facts { frames: pipeline.playback().frames(), spec: None, fields: Vec::new(), outputs, ecg: None };
    if pipeline.ports().iter().any(|port| port.kind.is_image()) {
        let first = Arc::new(Mutex::new(None));
        let kept = first.clone();
        let keep = ForEach::new(move |frame: Frame<AnyImage>| {
            kept.lock().get_or_insert(frame);
            Ok(())
        });
        pipeline.limited_to(1).end(keep)?.run()?;
        let frame = first.lock().take().ok_or(Error::Ended)?;
        (facts.spec, facts.fields) = (Some(*frame.spec()), vec![frame.carrying(())]);
    }
    Ok(facts)
}

fn file_facts(info: &Info, registry: &Registry, export: Option<&Export>) -> Result<Facts> {
    let (input, selection) = (&info.input.input, info.input.choice.selection());
    let recording = match export {
        Some(export) => FileStreamer::of_export(input, export, &selection),
        None => FileStreamer::open_selected(input, registry.formats(), &selection),
    }?;
    let recording = if info.input.volume { recording.volume()? } else { recording };
    let mut recording = if info.input.slices { recording.slices() } else { recording };
    recording.check()?;
    let frames = recording.frame_count();
    let fields = (0..frames.min(MAX_LISTED_FRAMES)).map_while(|index| recording.fields(index)).collect();
    let ecg = EcgFacts::of(&mut recording, frames.min(MAX_LISTED_FRAMES));
    Ok(Facts { frames: Some(frames), spec: Some(recording.first_spec()), fields, outputs: Vec::new(), ecg })
}

/// Whether `info` can only list an export: no series is chosen among several, or a faulty clip hides sound ones.
fn is_only_listed(export: &Export, info: &Info) -> bool {
    let has_faulty_clip = export.chosen(info.input.choice.series).is_ok_and(|series| {
        let faulty = series.clips.iter().filter(|clip| clip.problem.is_some()).count();
        (1..series.clips.len()).contains(&faulty) && !export.is_plain_folder()
    });
    let is_open = info.input.choice.series.is_none() && export.series().count() > 1;
    info.input.choice.dataset.is_none() && (is_open || has_faulty_clip)
}

fn listing(export: &Export, info: &Info) -> String {
    export.tell_notes();
    info.input.choice.series.into_iter().for_each(|number| export.tell_of_other_meanings(Some(number)));
    let table = export.table(info.input.choice.series, info.keep_patient_fields);
    match info.json {
        true => format!("{}\n", json!({ "studies": table.json() })),
        false => format!(
            "{table}\n`--series N` picks a series, a path opens one clip, and `batch` takes them all.\n"
        ),
    }
}

pub(super) fn describe(info: &Info, registry: &Registry) -> Result<String> {
    let Input { input, choice, .. } = &info.input;
    let is_file = registry.names_a_file(input);
    if is_file && crate::io::extension(input) == "onnx" {
        #[cfg(feature = "network")]
        return super::model_info::describe(input, info.json);
        #[cfg(not(feature = "network"))]
        return Err(Error::MissingFeature { action: "read ONNX models", feature: "network" });
    }
    let export =
        if is_file { Export::find(input, registry.formats(), choice.series.is_some())? } else { None };
    if let Some(export) = export.as_ref().filter(|export| is_only_listed(export, info)) {
        return Ok(listing(export, info));
    }
    let Facts { frames, spec, fields, outputs, ecg } =
        if is_file { file_facts(info, registry, export.as_ref()) } else { source_facts(info, registry) }?;
    let series = export.as_ref().map(|export| export.chosen(choice.series)).transpose()?;
    let varying = series.map(Series::varying_fields).unwrap_or_default();
    let table = export.as_ref().map(|export| export.table(choice.series, info.keep_patient_fields));
    let time = |frame: &Frame<()>| frame.stamp().known_time().map(|time| time.as_secs_f64());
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
        let mut info = json!({
            "frames": frames,
            "shape": spec.map(|spec| spec.shape()),
            "dtype": spec.map(|spec| spec.dtype().numpy_name()),
            "outputs": (!outputs.is_empty()).then(|| outputs.into_iter().collect::<BTreeMap<_, _>>()),
            "fps": fps,
            "ecg": ecg.map(|ecg| ecg.json()),
            "varies": varying,
            "studies": table.map(|table| table.json()),
            "times_s": (!timed.is_empty()).then(|| fields.iter().map(time).collect::<Vec<_>>()),
            "transforms": transforms.iter().map(|(name, poses)| (*name, by_frame(poses))).collect::<BTreeMap<_, _>>(),
            "metadata": metadata.iter().collect::<BTreeMap<_, _>>(),
        });
        meaning::json(spec.as_ref(), &fields).into_iter().for_each(|(name, value)| info[name] = value);
        return Ok(format!("{info}\n"));
    }
    let tools: Vec<String> = transforms
        .iter()
        .map(|(name, poses)| format!("{} ({} valid)", name.escape_debug(), poses.len()))
        .collect();
    let has_burned_in_text = fields.first().is_some_and(|first| first.metadata().has_burned_in_text());
    let ports: Vec<String> = outputs.iter().map(|(name, kind)| format!("{name} ({kind})")).collect();
    let mut lines = vec![
        ("frames", Some(frames.map_or("live".into(), |frames| frames.to_string()))),
        ("outputs", (outputs.len() > 1 || spec.is_none()).then(|| ports.join(", "))),
        (
            "frame",
            spec.map(|spec| if spec.pixels() == 0 { "none; tracking only".into() } else { spec.to_string() }),
        ),
    ];
    let meaning = spec.iter().filter(|spec| spec.pixels() > 0).flat_map(|spec| meaning::lines(spec, &fields));
    lines.extend(meaning.map(|(name, text)| (name, Some(text))));
    let is_untimed = timed.is_empty() && !fields.is_empty() && frames.is_some_and(|frames| frames > 1);
    let rate = fps.map(|fps| format!("{fps:.*} frames/s", if fps < 1.0 { 4 } else { 2 }));
    lines.extend([
        ("rate", rate.or(is_untimed.then(|| "unknown".into()))),
        ("pixels", has_burned_in_text.then(|| "show who the patient is, says the file".into())),
        ("tracking", (!tools.is_empty()).then(|| tools.join(", "))),
        ("ecg", ecg.map(|ecg| ecg.to_string())),
        ("varies", (!varying.is_empty()).then(|| variation(&varying))),
    ]);
    let text: String =
        lines.into_iter().filter_map(|(name, value)| Some(format!("{name:9}{}\n", value?))).collect();
    Ok(table.map_or(text.clone(), |table| format!("{text}\n{table}")))
}

/// Says which of the lines do not hold for every clip. `fields` has their names in JSON.
fn variation(fields: &[&str]) -> String {
    let words = fields.iter().map(|field| match *field {
        "shape" => "size or channels",
        "dtype" => "type",
        "spacing_mm" => "spacing",
        "fps" => "rate",
        other => other,
    });
    format!(
        "from clip to clip in {}; above are the first frame and the mean rate",
        Vec::from_iter(words).join(", ")
    )
}

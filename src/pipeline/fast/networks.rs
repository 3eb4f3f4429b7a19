//! FAST's networks and patches, whose attributes do not map to our parameters one to one.

use std::path::Path;

use super::attributes::{Attribute, list, node};
use super::object::Object;
use crate::Error;
use crate::pipeline::recipe::{AtLine, Part, Reader, Setting};
use crate::pipeline::variables::{Variables, escaped};

/// The key of the model's file.
pub(super) const MODEL: &str = "model";

/// The attributes of every network, and then those of one class.
macro_rules! of_network {
    ($($own:expr),*) => {
        &[
            (MODEL, MODEL, None),
            // Ours scales integers to 0..1 unless it is told.
            ("scale-factor", "scale", Some("1")),
            ("signed-input-normalization", "", None),
            ("preserve-aspect", "", None),
            ("input-nodes", "", None),
            ("output-nodes", "", None),
            ("inference-engine", "", None),
            ("dimension-ordering", "", None),
            $($own),*
        ]
    };
}

pub(super) const NETWORK: &[Attribute] = of_network![];
pub(super) const SEGMENTATION: &[Attribute] = of_network![
    ("threshold", "threshold", Some("0.5")),
    ("heatmap-output", "", None),
    ("resize-to-original-size", "", None),
    ("ignore-channels", "", None)
];
pub(super) const CLASSIFICATION: &[Attribute] = of_network![("labels", "labels", None)];

/// FAST heeds the last three only for whole-slide images.
pub(super) const PATCHES: &[Attribute] = &[
    ("patch-size", "", None),
    ("patch-overlap", "overlap", None),
    ("padding-value", "", None),
    ("patch-level", "", None),
    ("patch-magnification", "", None),
    ("mask-threshold", "", None),
];

/// The other formats that FAST runs, by their extensions.
const OTHER_FORMATS: [(&str, &str); 3] = [("xml", "OpenVINO"), ("pb", "TensorFlow"), ("uff", "TensorRT")];

fn set_from(main: &mut Part, given: &Setting, key: &str, value: &str) {
    main.settings.push(Setting::new(key, escaped(value), given.line));
}

/// Completes the settings of `patches`.
pub(super) fn patches(main: &mut Part, all: &Part) -> Result<(), AtLine> {
    let size = all.get("patch-size").ok_or_else(|| {
        (all.line, Error::syntax("the patches have no size; add `Attribute patch-size WIDTH HEIGHT`"))
    })?;
    let sides = match list(size)[..] {
        [width, height] | [width, height, "1"] => vec![width, height],
        [width, height, depth] => vec![width, height, depth],
        _ => return Err(size.refuse("two or three whole numbers")),
    };
    ["width", "height", "depth"].iter().zip(sides).for_each(|(key, side)| set_from(main, size, key, side));
    match all.parsed::<f64>("padding-value")?.filter(|value| *value >= 0.0) {
        Some(value) => main.set("border", value),
        None => main.set("border", 0).set("color-border", 255),
    };
    Ok(())
}

fn check_format(main: &Part, variables: &Variables) -> Result<(), AtLine> {
    let model = main.get(MODEL).ok_or_else(|| {
        (main.line, Error::syntax("the network has no model; add `Attribute model FILE.onnx`"))
    })?;
    // A variable may get its value only when the pipeline is built.
    let Ok(path) = variables.resolve(model).map(|model| model.text()) else { return Ok(()) };
    let is_format = |(extension, _): &&(&str, &str)| {
        Path::new(&path).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
    };
    OTHER_FORMATS.iter().find(is_format).map_or(Ok(()), |(_, format)| {
        let problem =
            format!("`{path}` is a model for {format}, but cineflow runs only ONNX; export it as .onnx");
        Err((model.line, Error::invalid(problem)))
    })
}

/// The name and any lengths of the one node that `input-nodes` or `output-nodes` lists, as in `name:256,256,1`.
fn only_node(given: &Setting) -> Result<(String, Vec<i32>), AtLine> {
    let text = given.text();
    let refusal = || given.refuse("one node, such as `name` or `name:256,256,1`");
    let [only] = text.split_whitespace().collect::<Vec<_>>()[..] else { return Err(refusal()) };
    let Some((name, shape)) = only.split_once(':') else { return Ok((only.into(), Vec::new())) };
    let lengths = shape.split(',').map(|length| length.parse().map_err(|_| refusal()));
    Ok((name.into(), lengths.collect::<Result<_, _>>()?))
}

/// The width, height and any depth in an input's shape, whose channels come last if there are at most 4.
fn size_of(shape: &[i32]) -> Option<String> {
    let sides = match shape {
        [sides @ .., 1..=4] | [_, sides @ ..] => sides,
        [] => return None,
    };
    let is_known = (2..=3).contains(&sides.len()) && sides.iter().all(|side| *side > 0);
    is_known.then(|| Vec::from_iter(sides.iter().rev().map(i32::to_string)).join(","))
}

/// Completes the settings of a network's step, and gives its nodes. The last has the name `id`.
pub(super) fn nodes(
    id: &str,
    mut main: Part,
    all: &Part,
    variables: &Variables,
) -> Result<Vec<(String, Part)>, AtLine> {
    check_format(&main, variables)?;
    if all.parsed("signed-input-normalization")? == Some(true) {
        main.set("mean", 0.5).set("std", 0.5);
    }
    if all.parsed("preserve-aspect")? == Some(true) {
        main.set("fit", "width");
    }
    if let Some(given) = all.get("input-nodes") {
        size_of(&only_node(given)?.1).iter().for_each(|size| set_from(&mut main, given, "size", size));
    }
    if let Some(given) = all.get("output-nodes") {
        set_from(&mut main, given, "output", &only_node(given)?.0);
    }
    // FAST's -1 stands for none.
    if let Some(given) = all.get("ignore-channels").filter(|given| list(given) != ["-1"]) {
        set_from(&mut main, given, "ignore", &list(given).join(","));
    }
    // Our labels have the frame's size either way.
    all.parsed::<bool>("resize-to-original-size")?;
    if all.parsed("heatmap-output")? != Some(true) {
        return Ok(vec![(id.into(), main)]);
    }
    // A crop of everything gives the second output the object's name.
    let scores = node("crop", &Setting::new("", format!("{id}-network.scores"), main.line));
    Ok(vec![(format!("{id}-network"), main), (id.into(), scores)])
}

/// The objects without those that turn scores into text. What they fed gets the scores, which a view lists itself.
pub(super) fn without_texts(objects: &[Object]) -> Result<Vec<Object>, AtLine> {
    let is_text = |object: &Object| {
        object.keyword == "ProcessObject" && object.class.eq_ignore_ascii_case("ClassificationToText")
    };
    let mut others = Vec::from_iter(objects.iter().filter(|object| !is_text(object)).cloned());
    for text in objects.iter().filter(|object| is_text(object)) {
        text.attributes.allow("attribute", &["average-size"])?;
        let scores = text.inputs.get("0").ok_or_else(|| text.lacks_input())?;
        crate::notice(format_args!(
            "`{}` shows each frame's scores, where FAST shows the best class of a mean over frames",
            text.id
        ));
        let fed = others.iter_mut().filter(|other| other.keyword != "View");
        for input in fed.flat_map(|other| &mut other.inputs.settings).filter(|input| input.text() == text.id)
        {
            input.value = scores.value.clone();
        }
    }
    Ok(others)
}

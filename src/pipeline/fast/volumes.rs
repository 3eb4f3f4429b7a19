//! FAST's renderers of volumes and meshes, and its `SlicerWindow`.

use super::attributes::Attribute;
use super::object::Object;
use crate::pipeline::recipe::{AtLine, PATH, Part, Reader, SOURCE};
use crate::pipeline::variables::{Variables, escaped};
use crate::{DType, FileStreamer};

/// The renderers that make their view a 3D one.
const IN_3D: [&str; 4] = [
    "TriangleRenderer",
    "MaximumIntensityProjection",
    "ThresholdVolumeRenderer",
    "AlphaBlendingVolumeRenderer",
];

pub(super) const SLICER: &[Attribute] = &[("orthogonal-slice-plane", "axis", None), ("slice-nr", "", None)];

// FAST's transfer functions for u8 and for i16. Its opacities are those of half a voxel and ours those of a whole
// one, which bends its lines. So the last line has a point in its middle.
const ULTRASOUND: &str =
    "100,0,0,0,0;200,0.8,0.8,1,0.19;220,1,0.7,0.2,0.44;237.5,1,0.85,0.6,0.86;255,1,1,1,1";
const BLOOD_AND_BONE: &str = "100,0,0,0,0;300,1,0,0,0.44;400,1,0.5,0.4,0.86;500,1,1,0.8,1";

pub(super) fn is_in_3d(renderer: &Object) -> bool {
    IN_3D.iter().any(|class| class.eq_ignore_ascii_case(&renderer.class))
}

pub(super) fn is_slicer_window(window: &Object) -> bool {
    window.class.eq_ignore_ascii_case("SlicerWindow")
}

/// Completes the step `slice` of an `ImageSlicer`.
pub(super) fn slicer(object: &Object, slice: &mut Part, all: &Part) -> Result<(), AtLine> {
    if all.get("orthogonal-slice-plane").is_none() {
        let problem =
            format!("`{}` has no plane; add `Attribute orthogonal-slice-plane Z` below it", object.id);
        return Err((object.attributes.line, crate::Error::syntax(problem)));
    }
    // FAST's -1 stands for the middle.
    if let Some(index) = all.parsed::<i32>("slice-nr")?.filter(|index| *index >= 0) {
        slice.set("index", index);
    }
    Ok(())
}

/// The renderers that draw what a `SlicerWindow` does: the image at its port 0, and labels at the others.
pub(super) fn slicer_renderers(window: &Object) -> Result<Vec<Object>, AtLine> {
    if window.inputs.settings.is_empty() {
        return Err(window.lacks_input());
    }
    let mut inputs = window.inputs.settings.clone();
    inputs.sort_by_key(|input| input.key != "0");
    let renderers = inputs.into_iter().map(|input| {
        let (class, attributes) = match &*input.key {
            "0" => ("ImageRenderer", Part::at(window.attributes.line)),
            _ => ("SegmentationRenderer", window.attributes.clone()),
        };
        let inputs = Part { line: input.line, settings: vec![input] };
        Object { class: class.into(), attributes, inputs, ..window.clone() }
    });
    Ok(renderers.collect())
}

/// Sets how a layer is drawn in 3D, if the renderer's `class` is one that does that.
pub(super) fn add_look(
    layer: &mut Part,
    class: &str,
    all: &Part,
    element_type: impl FnOnce() -> Option<DType>,
) -> Result<(), AtLine> {
    match class {
        "MaximumIntensityProjection" => _ = layer.set("rendering", "maximum"),
        "ThresholdVolumeRenderer" => {
            let level = all.parsed::<f64>("threshold")?.unwrap_or(0.0);
            // A surface lies at its layer's level, whatever the window is.
            layer.set("rendering", "surface").set("level", level).set("window", level.abs().max(2.0));
        }
        "AlphaBlendingVolumeRenderer" => {
            layer.set("rendering", "blend");
            match element_type().unwrap_or(DType::U8) {
                DType::U8 => _ = layer.set("transfer", ULTRASOUND),
                DType::I16 => _ = layer.set("transfer", BLOOD_AND_BONE),
                // FAST refuses other types, and they get our usual look.
                _ => {}
            }
        }
        _ => {}
    }
    Ok(())
}

/// The element type of the file that feeds the node `id`, if that is at hand.
pub(super) fn type_of_source(id: &str, nodes: &[(String, Part)], variables: &Variables) -> Option<DType> {
    let source =
        feeders(id, nodes).find(|part| part.get("type").is_some_and(|kind| kind.text() == SOURCE))?;
    let path = variables.path(source.get(PATH)?).ok()?;
    Some(FileStreamer::open(path).ok()?.first_spec().dtype())
}

/// The node `id`, then the one at its input, and so on.
pub(super) fn feeders<'a>(id: &str, nodes: &'a [(String, Part)]) -> impl Iterator<Item = &'a Part> {
    let named = |name: &str| nodes.iter().find(|(id, _)| escaped(id) == name).map(|(_, part)| part);
    // A file may wire its objects in a ring, which is refused later.
    std::iter::successors(named(&escaped(id)), move |part| named(&part.get("input")?.text()))
        .take(nodes.len())
}

//! FAST's renderers as our layers.

use super::attributes::{Attribute, list, node, settings, unknown_class};
use super::object::Object;
use super::{heatmap, volumes};
use crate::Color;
use crate::graph::ParameterType;
use crate::pipeline::recipe::{AtLine, Part, SOURCE, Setting, WGSL};
use crate::pipeline::variables::{Variables, escaped};

const RENDERERS: &[(&str, &[Attribute])] = &[
    ("ImageRenderer", &[("window", "", None), ("level", "", None), ("opacity", "opacity", None)]),
    (
        "SegmentationRenderer",
        &[
            ("opacity", "opacity", Some("0.5")),
            ("label-colors", "", None),
            ("border-opacity", "", None),
            ("border-radius", "", None),
        ],
    ),
    (
        "HeatmapRenderer",
        &[
            ("max-opacity", "opacity", Some("0.3")),
            ("min-confidence", "", None),
            ("channel-colors", "", None),
            ("hidden-channels", "", None),
            ("interpolation", "", None),
        ],
    ),
    ("TextRenderer", &[("position", "", None), ("font-size", "", None)]),
    (
        "VectorFieldColorRenderer",
        &[
            ("window", "", None),
            ("level", "", None),
            ("max-length", "", None),
            ("max-opacity", "opacity", Some("0.5")),
        ],
    ),
    ("VectorFieldRenderer", &[]),
    ("TriangleRenderer", &[("color", "", None), ("opacity", "opacity", None)]),
    ("MaximumIntensityProjection", &[]),
    ("ThresholdVolumeRenderer", &[("threshold", "", None)]),
    ("AlphaBlendingVolumeRenderer", &[]),
];

const LABEL_COLORS: &[&str] = &["lime", "blue", "red", "yellow", "magenta", "brown"];

/// FAST's green is the brightest, which CSS calls lime.
fn css_name(color: &str) -> &str {
    if color.eq_ignore_ascii_case("green") { "lime" } else { color }
}

/// The `usual` colors, changed by pairs of a number and a color. The `first` number is that of the first color.
fn colors(given: Option<&Setting>, usual: &[&str], first: u8) -> Result<String, AtLine> {
    let Some(given) = given else { return Ok(usual.join(",")) };
    let mut colors = usual.to_vec();
    for pair in list(given).chunks(2) {
        match (pair, pair[0].parse::<u8>().ok().and_then(|number| number.checked_sub(first))) {
            ([_, color], Some(index)) if Vec::<Color>::from_value(&(*color).into()).is_some() => {
                colors.resize(colors.len().max(usize::from(index) + 1), "white");
                colors[usize::from(index)] = css_name(color);
            }
            _ => {
                return Err(given.refuse(format!(
                    "pairs of a number from {first} to 255 and a color, such as `1 red 2 blue`"
                )));
            }
        }
    }
    Ok(colors.join(","))
}

pub(super) fn layers(
    object: &Object,
    variables: &Variables,
    nodes: &mut Vec<(String, Part)>,
) -> Result<Vec<Part>, AtLine> {
    let class = RENDERERS.iter().find(|(class, _)| class.eq_ignore_ascii_case(&object.class));
    let &(class, attributes) =
        class.ok_or_else(|| unknown_class(object, RENDERERS.iter().map(|(class, _)| *class)))?;
    let (mut look, all) = settings(object, attributes, variables)?;
    // FAST's -1 stands for none.
    let window = all.parsed::<f64>("window")?.filter(|window| *window > 0.0);
    if let (Some(window), level, "ImageRenderer") = (window, all.parsed::<f64>("level")?, class) {
        look.set("window", window).set("level", level.unwrap_or(window / 2.0));
    }
    match class {
        "SegmentationRenderer" => _ = look.set("colors", colors(all.get("label-colors"), LABEL_COLORS, 1)?),
        "HeatmapRenderer" => _ = look.set("colors", colors(all.get("channel-colors"), heatmap::COLORS, 0)?),
        "TriangleRenderer" | "ThresholdVolumeRenderer" => {
            all.parsed::<Vec<Color>>("color")?;
            look.set("colors", escaped(css_name(&all.get("color").map_or("green".into(), Setting::text))));
        }
        _ => {}
    }
    if object.inputs.settings.is_empty() {
        return Err(object.lacks_input());
    }
    let longest = all.parsed::<f64>("max-length")?.filter(|length| *length > 0.0).or(window);
    let layer = |input: &Setting| {
        let mut from = input.text();
        if class == "VectorFieldColorRenderer" {
            from = format!("{}-{}", object.id, input.key);
            let mut colors = node("vector-color", input);
            longest.into_iter().for_each(|length| _ = colors.set("max", length));
            nodes.push((from.clone(), colors));
        }
        if class == "HeatmapRenderer" {
            from = format!("{}-{}", object.id, input.key);
            let classes = Setting::new("", format!("{from}-classes"), input.line);
            nodes.push((classes.text(), heatmap::labels(input, &all)?));
            nodes.push((from.clone(), node("as-labels", &classes)));
        }
        // FAST draws any bytes as labels. These two kinds of nodes send them as an image, also through a slicer.
        let maker = volumes::feeders(&from, nodes)
            .filter_map(|part| part.get("type"))
            .map(Setting::text)
            .find(|kind| kind != "slice");
        if class == "SegmentationRenderer" && maker.is_some_and(|kind| [WGSL, SOURCE].contains(&&*kind)) {
            from = format!("{}-{}", object.id, input.key);
            nodes.push((from.clone(), node("as-labels", input)));
        }
        let mut layer = Part::at(input.line).set("from", escaped(&from)).clone();
        layer.settings.extend(look.settings.clone());
        volumes::add_look(&mut layer, class, &all, || volumes::type_of_source(&from, nodes, variables))?;
        Ok(layer)
    };
    object.inputs.settings.iter().map(layer).collect()
}

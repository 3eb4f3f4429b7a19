//! FAST's process objects as our nodes, with FAST's defaults.

use super::attributes::{Attribute, list, node, settings, unknown_class};
use super::object::Object;
use super::{networks, uff, volumes};
use crate::pipeline::recipe::{AtLine, PATH, Part, SOURCE, Setting, WGSL};
use crate::pipeline::variables::{Variables, escaped};

const CLASSES: &[(&str, &str, &[Attribute])] = &[
    (
        "ImageFileStreamer",
        SOURCE,
        &[("fileformat", PATH, None), ("loop", "loop", None), ("framerate", "", None)],
    ),
    ("UFFStreamer", SOURCE, uff::ATTRIBUTES),
    ("ImageFileImporter", SOURCE, &[("filename", PATH, None), ("grayscale", "", None)]),
    ("UltrasoundImageEnhancement", "enhance", &[("reject", "reject", None)]),
    (
        "NonLocalMeans",
        "non-local-means",
        &[
            ("smoothing", "h", None),
            ("filter-size", "patch", None),
            ("search-size", "", None),
            ("iterations", "", None),
            ("preprocess", "", None),
            ("input-multiplication-weight", "", None),
        ],
    ),
    (
        "ImageMovingAverage",
        "moving-average",
        &[("frame-count", "frames", Some("10")), ("keep-datatype", "", None)],
    ),
    (
        "ImageWeightedMovingAverage",
        "moving-average",
        &[("frame-count", "frames", Some("10")), ("keep-datatype", "", None)],
    ),
    ("GaussianSmoothing", "gaussian", &[("stdev", "sigma", Some("0.5"))]),
    (
        "BinaryThresholding",
        "threshold",
        &[("lower-threshold", "min", Some("0")), ("upper-threshold", "max", None)],
    ),
    ("Erosion", "erode", &[("kernel-size", "size", None)]),
    ("Dilation", "dilate", &[("kernel-size", "size", None)]),
    (
        "BlockMatching",
        "block-matching",
        &[
            ("block-size", "block", None),
            ("search-size", "window", None),
            ("metric", "metric", Some("sad")),
            ("time-lag", "lag", None),
            ("intensity-threshold", "min", None),
            ("forward-backward", "both-ways", None),
            ("roi-offset", "", None),
            ("roi-size", "", None),
        ],
    ),
    ("VectorMedianFilter", "vector-median", &[("window-size", "size", Some("7"))]),
    ("ImageSlicer", "slice", volumes::SLICER),
    ("SurfaceExtraction", "surface", &[("threshold", "level", Some("0"))]),
    ("NeuralNetwork", "network", networks::NETWORK),
    ("SegmentationNetwork", "segment", networks::SEGMENTATION),
    ("ImageClassificationNetwork", "classify", networks::CLASSIFICATION),
    ("PatchGenerator", "patches", networks::PATCHES),
    // FAST heeds this attribute only for whole-slide images.
    ("PatchStitcher", "stitch", &[("patches-are-cropped", "", None)]),
];

/// Gives a dark pixel among bright ones no say in its patch.
const PREPROCESS: &str =
    "fn pixel(image: f32, other: f32) -> f32 { return image - max(other - image - 150.0, 0.0); }";
/// FAST keeps some of the input's texture.
const WEIGH_WITH_INPUT: &str =
    "fn pixel(image: f32, other: f32) -> f32 { return sqrt(mix(image, other, params.weight) * image); }";
/// Gives a mean the type of its frames. FAST rounds a half away from 0, which in a mask decides between 0 and 1.
/// The factor makes up for a division that ends just short of the half.
const KEEP_TYPE: &str = "fn pixel(image: image_float, other: other_float) -> output_float { \
    let is_whole = output_float(output_exact(output_float(0.5))) == output_float(); \
    return select(other, sign(other) * floor(abs(other) * 1.0000002 + 0.5), is_whole); }";

/// The last of the nodes has the object's name.
pub(super) fn add_nodes(
    object: &Object,
    variables: &Variables,
    nodes: &mut Vec<(String, Part)>,
) -> Result<(), AtLine> {
    let (line, id) = (object.attributes.line, &object.id);
    let class = CLASSES.iter().find(|(class, ..)| class.eq_ignore_ascii_case(&object.class));
    let &(class, kind, attributes) =
        class.ok_or_else(|| unknown_class(object, CLASSES.iter().map(|(class, ..)| *class)))?;
    let (mapped, all) = settings(object, attributes, variables)?;
    object.inputs.allow("input port", if kind == SOURCE { &[] } else { &["0"] })?;
    let mut main = match object.inputs.get("0") {
        Some(input) => Part { line, ..node(kind, input) },
        None if kind == SOURCE => Part::at(line).set("type", kind).clone(),
        None => return Err(object.lacks_input()),
    };
    main.settings.extend(mapped.settings);
    if let Some(fps) = all.parsed::<f64>("framerate")?.filter(|fps| *fps > 0.0) {
        main.set("fps", fps);
    }
    let own = |suffix: &str| Setting::new("", format!("{id}-{suffix}"), line);
    let mut before_last = |suffix: &str, part: Part| nodes.push((own(suffix).text(), part));
    match (class, object.inputs.get("0")) {
        ("UFFStreamer", _) => return uff::nodes(id, main, &all, variables).map(|own| nodes.extend(own)),
        ("NeuralNetwork" | "SegmentationNetwork" | "ImageClassificationNetwork", _) => {
            return networks::nodes(id, main, &all, variables).map(|own| nodes.extend(own));
        }
        ("ImageSlicer", _) => volumes::slicer(object, &mut main, &all)?,
        // FAST leaves an object open where it touches the volume's edge.
        ("SurfaceExtraction", _) => _ = main.set("closed", false),
        ("PatchGenerator", _) => networks::patches(&mut main, &all)?,
        ("ImageFileImporter", _) if all.parsed("grayscale")? == Some(true) => {
            before_last("file", std::mem::replace(&mut main, node("gray", &own("file"))))
        }
        ("NonLocalMeans", Some(input)) => {
            let radius = all.parsed::<u32>("search-size")?.unwrap_or(11);
            main.settings.push(Setting {
                key: "window".into(),
                value: (2 * u64::from(radius) + 1).to_string().into(),
                line: all.get("search-size").map_or(line, |given| given.line),
            });
            // Of two passes, FAST gives the first.
            if all.parsed::<u32>("iterations")?.unwrap_or(3) > 2 {
                crate::notice(format_args!(
                    "`{id}` makes one pass, where FAST makes several; its result will differ"
                ));
            }
            if all.parsed("preprocess")?.unwrap_or(true) {
                before_last("median", node("median", input).set("size", 5).clone());
                before_last(
                    "preprocess",
                    node(WGSL, input)
                        .set("other", escaped(&own("median").text()))
                        .set("code", PREPROCESS)
                        .clone(),
                );
                main.set("input", escaped(&own("preprocess").text()));
            }
            let weighed = node(WGSL, &own("filter"))
                .set("other", escaped(&input.text()))
                .set("code", WEIGH_WITH_INPUT)
                .set("weight", all.parsed::<f64>("input-multiplication-weight")?.unwrap_or(0.5))
                .clone();
            before_last("filter", std::mem::replace(&mut main, weighed));
        }
        ("ImageMovingAverage" | "ImageWeightedMovingAverage", Some(input)) => {
            main.set("weighted", class.contains("Weighted")).set("to", "f32");
            if all.parsed("keep-datatype")? == Some(true) {
                let rounded = node(WGSL, input)
                    .set("other", escaped(&own("mean").text()))
                    .set("code", KEEP_TYPE)
                    .clone();
                before_last("mean", std::mem::replace(&mut main, rounded));
            }
        }
        ("GaussianSmoothing", _) => {
            let radius = (2.0 * all.parsed::<f64>("stdev")?.unwrap_or(0.5)).ceil().clamp(1.0, 9.0);
            main.set("size", 2.0 * radius + 1.0);
        }
        ("Erosion" | "Dilation", _) => _ = main.set("shape", "disk"),
        ("BlockMatching", _) => {
            main.set("step", 1).set("backward", true);
            for (name, keys) in [("roi-offset", ["x", "y"]), ("roi-size", ["width", "height"])] {
                let Some(given) = all.get(name) else { continue };
                let values =
                    <[&str; 2]>::try_from(list(given)).map_err(|_| given.refuse("two whole numbers"))?;
                let set = keys.into_iter().zip(values).filter(|(_, value)| *value != "0");
                main.settings.extend(set.map(|(key, value)| Setting {
                    key: key.into(),
                    value: escaped(value).into(),
                    line: given.line,
                }));
            }
        }
        _ => {}
    }
    nodes.push((id.clone(), main));
    Ok(())
}

//! FAST's classes as our nodes and layers, with FAST's defaults.

use super::fpl::Object;
use super::recipe::{AtLine, PATH, Part, Recipe, SOURCE, Setting, WGSL};
use super::variables::{Variables, escaped};
use crate::{Color, Error, ParameterType};

/// An attribute, the parameter that it is, and its default where ours differs. One without a
/// parameter is dealt with below.
type Attribute = (&'static str, &'static str, Option<&'static str>);

const CLASSES: &[(&str, &str, &[Attribute])] = &[
    (
        "ImageFileStreamer",
        SOURCE,
        &[("fileformat", PATH, None), ("loop", "loop", None), ("framerate", "", None)],
    ),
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
];

const RENDERERS: &[(&str, &[Attribute])] = &[
    ("ImageRenderer", &[("window", "", None), ("level", "", None), ("opacity", "opacity", None)]),
    ("SegmentationRenderer", &[("opacity", "opacity", Some("0.5")), ("label-colors", "", None)]),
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
];
const VIEW: &[Attribute] =
    &[("2dmode", "", None), ("background-color", "background", None), ("zoom", "zoom", None)];

/// Gives a dark pixel among bright ones no say in its patch.
const PREPROCESS: &str =
    "fn pixel(image: f32, other: f32) -> f32 { return image - max(other - image - 150.0, 0.0); }";
/// FAST keeps some of the input's texture.
const WEIGH_WITH_INPUT: &str =
    "fn pixel(image: f32, other: f32) -> f32 { return sqrt(0.5 * (image + other) * image); }";

/// The settings that map one to one, and all the attributes with their variables read in. Paths keep theirs.
fn settings(
    object: &Object,
    attributes: &[Attribute],
    variables: &Variables,
) -> Result<(Part, Part), AtLine> {
    object.attributes.allow("attribute", &attributes.iter().map(|(name, ..)| *name).collect::<Vec<_>>())?;
    let (mut mapped, mut all) = (Part::at(object.attributes.line), Part::at(object.attributes.line));
    for &(name, key, default) in attributes {
        match object.attributes.get(name) {
            Some(given) if key == PATH => mapped.settings.push(Setting { key: key.into(), ..given.clone() }),
            Some(given) => {
                let given = all.settings.push_mut(variables.resolve(given)?);
                mapped.settings.extend((!key.is_empty()).then(|| Setting {
                    key: key.into(),
                    value: escaped(&given.value),
                    line: given.line,
                }));
            }
            None => default.into_iter().for_each(|default| _ = mapped.set(key, default)),
        }
    }
    Ok((mapped, all))
}

fn list(setting: &Setting) -> Vec<&str> {
    setting.value.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty()).collect()
}

fn unknown_class<'a>(object: &Object, known: impl Iterator<Item = &'a str> + Clone) -> AtLine {
    let class = &object.class;
    let hint = match known
        .clone()
        .find(|known| strsim::damerau_levenshtein(&class.to_lowercase(), &known.to_lowercase()) <= 3)
    {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("it has {}", known.collect::<Vec<_>>().join(", ")),
    };
    (
        object.attributes.line,
        Error::invalid(format!("cineflow has no {} of FAST's class `{class}`; {hint}", object.keyword)),
    )
}

fn node(kind: &str, input: &Setting) -> Part {
    Part::at(input.line).set("type", kind).set("input", escaped(&input.value)).clone()
}

/// The last of the nodes has the object's name.
fn add_nodes(object: &Object, variables: &Variables, nodes: &mut Vec<(String, Part)>) -> Result<(), AtLine> {
    let (line, id) = (object.attributes.line, &object.id);
    let class = CLASSES.iter().find(|(class, ..)| class.eq_ignore_ascii_case(&object.class));
    let &(class, kind, attributes) =
        class.ok_or_else(|| unknown_class(object, CLASSES.iter().map(|(class, ..)| *class)))?;
    let (mapped, all) = settings(object, attributes, variables)?;
    object.inputs.allow("input port", if kind == SOURCE { &[] } else { &["0"] })?;
    let mut main = match object.inputs.get("0") {
        Some(input) => Part { line, ..node(kind, input) },
        None if kind == SOURCE => Part::at(line).set("type", kind).clone(),
        None => {
            return Err((
                line,
                Error::invalid(format!("`{id}` has no input; add `Input 0 SOURCE_ID` below it")),
            ));
        }
    };
    main.settings.extend(mapped.settings);
    let own = |suffix: &str| Setting { key: String::new(), value: format!("{id}-{suffix}"), line };
    let mut before_last = |suffix: &str, part: Part| nodes.push((own(suffix).value, part));
    match (class, object.inputs.get("0")) {
        ("ImageFileStreamer", _) => all
            .parsed::<f64>("framerate")?
            .filter(|fps| *fps > 0.0)
            .into_iter()
            .for_each(|fps| _ = main.set("fps", fps)),
        ("ImageFileImporter", _) if all.parsed("grayscale")? == Some(true) => {
            before_last("file", std::mem::replace(&mut main, node("gray", &own("file"))))
        }
        ("NonLocalMeans", Some(input)) => {
            let radius = all.parsed::<u32>("search-size")?.unwrap_or(11);
            main.settings.push(Setting {
                key: "window".into(),
                value: (2 * u64::from(radius) + 1).to_string(),
                line: all.get("search-size").map_or(line, |given| given.line),
            });
            if all.parsed::<u32>("iterations")?.unwrap_or(3) > 1 {
                crate::notice(format_args!(
                    "`{id}` makes one pass, where FAST makes several; its result will differ"
                ));
            }
            if all.parsed("preprocess")?.unwrap_or(true) {
                before_last("median", node("median", input).set("size", 5).clone());
                before_last(
                    "preprocess",
                    node(WGSL, input)
                        .set("other", escaped(&own("median").value))
                        .set("code", PREPROCESS)
                        .clone(),
                );
                main.set("input", escaped(&own("preprocess").value));
            }
            let weighed = node(WGSL, &own("filter"))
                .set("other", escaped(&input.value))
                .set("code", WEIGH_WITH_INPUT)
                .clone();
            before_last("filter", std::mem::replace(&mut main, weighed));
        }
        ("ImageMovingAverage" | "ImageWeightedMovingAverage", _) => {
            main.set("weighted", class.contains("Weighted"));
            if all.parsed("keep-datatype")? != Some(true) {
                main.set("to", "f32");
            }
        }
        ("BlockMatching", _) => {
            main.set("step", 1);
            for (name, keys) in [("roi-offset", ["x", "y"]), ("roi-size", ["width", "height"])] {
                let Some(given) = all.get(name) else { continue };
                let values =
                    <[&str; 2]>::try_from(list(given)).map_err(|_| given.refuse("two whole numbers"))?;
                let set = keys.into_iter().zip(values).filter(|(_, value)| *value != "0");
                main.settings.extend(set.map(|(key, value)| Setting {
                    key: key.into(),
                    value: escaped(value),
                    line: given.line,
                }));
            }
        }
        _ => {}
    }
    nodes.push((id.clone(), main));
    Ok(())
}

/// From pairs of a label and a color, the colors of labels 1, 2 and so on.
fn label_colors(given: &Setting) -> Result<String, AtLine> {
    let mut colors: Vec<&str> = vec!["lime", "blue", "red", "yellow", "magenta", "brown"];
    for pair in list(given).chunks(2) {
        match (pair, pair[0].parse::<u8>()) {
            ([_, color], Ok(label @ 1..)) if Vec::<Color>::from_value(&(*color).into()).is_some() => {
                colors.resize(colors.len().max(label.into()), "white");
                // FAST's green is the brightest, which CSS calls lime.
                colors[usize::from(label) - 1] =
                    if color.eq_ignore_ascii_case("green") { "lime" } else { color };
            }
            _ => {
                return Err(
                    given.refuse("pairs of a label from 1 to 255 and a color, such as `1 red 2 blue`")
                );
            }
        }
    }
    Ok(colors.join(","))
}

fn layers(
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
    if class == "SegmentationRenderer" {
        look.set(
            "colors",
            label_colors(all.get("label-colors").unwrap_or(&Setting {
                key: String::new(),
                value: String::new(),
                line: 0,
            }))?,
        );
    }
    if object.inputs.settings.is_empty() {
        return Err((
            look.line,
            Error::invalid(format!("`{}` has no input; add `Input 0 SOURCE_ID` below it", object.id)),
        ));
    }
    let longest = all.parsed::<f64>("max-length")?.filter(|length| *length > 0.0).or(window);
    let layer = |input: &Setting| {
        let mut from = input.value.clone();
        if class == "VectorFieldColorRenderer" {
            from = format!("{}-{}", object.id, input.key);
            let mut colors = node("vector-color", input);
            longest.into_iter().for_each(|length| _ = colors.set("max", length));
            nodes.push((from.clone(), colors));
        }
        let mut layer = Part::at(input.line).set("from", escaped(&from)).clone();
        layer.settings.extend(look.settings.clone());
        layer
    };
    Ok(object.inputs.settings.iter().map(layer).collect())
}

pub(super) fn translate(
    objects: &[Object],
    variables: &Variables,
    recipe: &mut Recipe,
) -> Result<(), AtLine> {
    let of = |keyword: &'static str| objects.iter().filter(move |object| object.keyword == keyword);
    of("ProcessObject").try_for_each(|object| add_nodes(object, variables, &mut recipe.nodes))?;
    let renderers: Vec<(&str, Vec<Part>)> = of("Renderer")
        .map(|object| Ok((&*object.id, layers(object, variables, &mut recipe.nodes)?)))
        .collect::<Result<_, _>>()?;
    // Every window is the viewer, and its attributes are for Qt.
    of("Window").try_for_each(|window| {
        window.attributes.allow(
            "attribute",
            &["2dmode", "background-color", "width", "height", "fullscreen", "maximized", "title"],
        )
    })?;
    for view in of("View") {
        let (look, all) = settings(view, VIEW, variables)?;
        all.parsed::<bool>("2dmode")?;
        let named = |id: &Setting| {
            let found =
                renderers.iter().find(|(known, _)| *known == id.value).map(|(_, layers)| layers.clone());
            found.ok_or_else(|| {
                (id.line, Error::unknown("renderer", &id.value, renderers.iter().map(|(known, _)| *known)))
            })
        };
        recipe
            .views
            .push((look, view.inputs.settings.iter().map(named).collect::<Result<Vec<_>, _>>()?.concat()));
    }
    if let Some(first) = of("Renderer").next().and_then(|first| first.inputs.settings.first()) {
        recipe.top.settings.push(Setting {
            key: "output".into(),
            value: escaped(&first.value),
            line: first.line,
        });
        if recipe.views.is_empty() {
            recipe
                .views
                .push((Part::at(first.line), renderers.into_iter().flat_map(|(_, layers)| layers).collect()));
        }
    }
    Ok(())
}

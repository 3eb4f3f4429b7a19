//! Translates the objects of a `.fpl` file into a recipe.

mod attributes;
mod classes;
mod heatmap;
mod networks;
mod object;
mod renderers;
mod uff;
mod volumes;

use self::attributes::{Attribute, settings};
use self::classes::add_nodes;
pub(super) use self::object::Object;
use self::renderers::layers;
use super::recipe::{AtLine, Part, Recipe, Setting};
use super::variables::{Variables, escaped};
use crate::Error;

const VIEW: &[Attribute] =
    &[("2dmode", "", None), ("background-color", "background", None), ("zoom", "zoom", None)];

/// Every window is the viewer, and these attributes are for Qt.
const WINDOW: &[&str] =
    &["2dmode", "background-color", "width", "height", "fullscreen", "maximized", "title"];
/// These are for the labels in a `SlicerWindow`.
const SLICER_WINDOW: &[&str] = &["opacity", "label-colors", "border-opacity", "border-radius"];

/// A renderer, and the layers that it becomes.
struct Drawn<'a> {
    renderer: &'a Object,
    layers: Vec<Part>,
}

pub(super) fn translate(
    objects: &[Object],
    variables: &Variables,
    recipe: &mut Recipe,
) -> Result<(), AtLine> {
    let objects = &networks::without_texts(objects)?;
    let of = |keyword: &'static str| objects.iter().filter(move |object| object.keyword == keyword);
    of("ProcessObject").try_for_each(|object| add_nodes(object, variables, &mut recipe.nodes))?;
    let renderers: Vec<Drawn> = of("Renderer")
        .map(|renderer| Ok(Drawn { renderer, layers: layers(renderer, variables, &mut recipe.nodes)? }))
        .collect::<Result<_, _>>()?;
    for view in of("View") {
        let (look, all) = settings(view, VIEW, variables)?;
        all.parsed::<bool>("2dmode")?;
        let named = |id: &Setting| {
            renderers.iter().find(|drawn| drawn.renderer.id == id.text()).ok_or_else(|| {
                let known = renderers.iter().map(|drawn| &*drawn.renderer.id);
                (id.line, Error::unknown("renderer", &id.text(), known))
            })
        };
        let shown = view.inputs.settings.iter().map(named).collect::<Result<Vec<_>, _>>()?;
        recipe.views.push(view_of(look, &shown));
    }
    let mut first_shown = of("Renderer").next().and_then(|first| first.inputs.settings.first());
    if let Some(first) = first_shown.filter(|_| recipe.views.is_empty()) {
        recipe.views.push(view_of(Part::at(first.line), &Vec::from_iter(&renderers)));
    }
    for window in of("Window") {
        if volumes::is_slicer_window(window) {
            let view = slicer_view(window, variables, &mut recipe.nodes)?;
            recipe.views.push(view);
            first_shown = first_shown.or(window.inputs.get("0")).or(window.inputs.settings.first());
        } else {
            window.attributes.allow("attribute", WINDOW)?;
        }
    }
    recipe
        .top
        .settings
        .extend(first_shown.map(|first| Setting::new("output", escaped(&first.text()), first.line)));
    Ok(())
}

fn view_of(mut look: Part, shown: &[&Drawn]) -> (Part, Vec<Part>) {
    if shown.iter().any(|drawn| volumes::is_in_3d(drawn.renderer)) {
        look.set("panes", "3d");
    }
    (look, shown.iter().flat_map(|drawn| drawn.layers.clone()).collect())
}

fn slicer_view(
    window: &Object,
    variables: &Variables,
    nodes: &mut Vec<(String, Part)>,
) -> Result<(Part, Vec<Part>), AtLine> {
    window.attributes.allow("attribute", &[SLICER_WINDOW, WINDOW].concat())?;
    let mut window = window.clone();
    window.attributes.settings.retain(|setting| SLICER_WINDOW.contains(&&*setting.key));
    let mut shown = Vec::new();
    for renderer in volumes::slicer_renderers(&window)? {
        shown.extend(layers(&renderer, variables, nodes)?);
    }
    Ok((Part::at(window.attributes.line).set("panes", "planes").clone(), shown))
}

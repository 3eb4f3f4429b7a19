//! Translates the objects of a `.fpl` file into a recipe.

mod attributes;
mod classes;
mod heatmap;
mod networks;
mod object;
mod renderers;
mod uff;

use self::attributes::{Attribute, settings};
use self::classes::add_nodes;
pub(super) use self::object::Object;
use self::renderers::layers;
use super::recipe::{AtLine, Part, Recipe, Setting};
use super::variables::{Variables, escaped};
use crate::Error;

const VIEW: &[Attribute] =
    &[("2dmode", "", None), ("background-color", "background", None), ("zoom", "zoom", None)];

pub(super) fn translate(
    objects: &[Object],
    variables: &Variables,
    recipe: &mut Recipe,
) -> Result<(), AtLine> {
    let objects = &networks::without_texts(objects)?;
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
                renderers.iter().find(|(known, _)| *known == id.text()).map(|(_, layers)| layers.clone());
            found.ok_or_else(|| {
                (id.line, Error::unknown("renderer", &id.text(), renderers.iter().map(|(known, _)| *known)))
            })
        };
        recipe
            .views
            .push((look, view.inputs.settings.iter().map(named).collect::<Result<Vec<_>, _>>()?.concat()));
    }
    if let Some(first) = of("Renderer").next().and_then(|first| first.inputs.settings.first()) {
        recipe.top.settings.push(Setting {
            key: "output".into(),
            value: escaped(&first.text()).into(),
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

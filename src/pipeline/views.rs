//! Views, from and to a pipeline file's settings.

use super::recipe::{AtLine, Part, Setting};
use super::variables::escaped;
use crate::display::Panes;
use crate::frame::color_table::Table;
use crate::graph::{ParameterType, PortId};
use crate::{Color, Error, Layer, Result, View};

fn number_within(part: &Part, key: &str, least: f64, most: f64) -> Result<Option<f64>, AtLine> {
    let checked = |setting: &Setting| {
        setting
            .parsed()
            .ok()
            .filter(|number| (least..=most).contains(number))
            .ok_or_else(|| setting.refuse(format!("a number from {least} to {most}")))
    };
    part.get(key).map(checked).transpose()
}

fn layer(part: &Part, output: &impl Fn(&str) -> Result<PortId>) -> Result<Layer, AtLine> {
    part.allow(
        "key of a layer",
        &["from", "text", "window", "level", "opacity", "colormap", "colors", "rendering", "transfer"],
    )?;
    let layer = match (part.get("from"), part.get("text")) {
        (Some(from), None) => Layer {
            source: Some(output(&from.text()).map_err(|error| (from.line, error))?),
            ..Layer::default()
        },
        (None, Some(text)) => Layer::text(&text.text()),
        _ => {
            return Err((
                part.line,
                Error::syntax("a layer needs either `from` or `text`; give one of them"),
            ));
        }
    };
    let layer = match (part.parsed::<f64>("window")?, part.parsed("level")?) {
        (Some(window), Some(level)) if window != 0.0 => layer.window_level(window, level),
        (None, None) => layer,
        _ => {
            return Err((
                part.line,
                Error::syntax(
                    "a layer needs both `window` and `level`, or neither, and a window that is not 0",
                ),
            ));
        }
    };
    let colormap = part.get("colormap").map(|name| {
        Table::named(&name.text().to_lowercase())
            .map(|_| name.text().to_lowercase())
            .map_err(|error| (name.line, error))
    });
    Ok(Layer {
        opacity: number_within(part, "opacity", 0.0, 1.0)?,
        colormap: colormap.transpose()?,
        colors: part.parsed("colors")?.unwrap_or_default(),
        rendering: part.parsed("rendering")?,
        transfer: part.parsed("transfer")?,
        ..layer
    })
}

/// Reads one view. `output` finds a node's output by its name.
pub(super) fn read(
    part: &Part,
    layers: &[Part],
    output: impl Fn(&str) -> Result<PortId>,
) -> Result<View, AtLine> {
    part.allow(
        "key of a view",
        &["layers", "title", "background", "zoom", "panes", "crosshair", "azimuth", "elevation"],
    )?;
    if layers.is_empty() {
        return Err((part.line, Error::syntax("the view has no layers; add `layers = [\"NODE\"]`")));
    }
    let view = View::new(layers.iter().map(|part| layer(part, &output)).collect::<Result<Vec<_>, _>>()?);
    let background = part.parsed::<Vec<Color>>("background")?.map_or(Color::BLACK, |colors| colors[0]);
    let panes = part.get("panes").map(|given| {
        let named = Panes::NAMED.into_iter().find(|(name, _)| given.text().eq_ignore_ascii_case(name));
        named.map(|(_, panes)| panes).ok_or_else(|| given.refuse("all, planes, 3d, x, y or z"))
    });
    let [azimuth, elevation] = View::USUAL_ANGLES;
    Ok(View { crosshair: part.parsed("crosshair")?, ..view }
        .panes(panes.transpose()?.unwrap_or_default())
        .seen_from(
            number_within(part, "azimuth", -360.0, 360.0)?.unwrap_or(azimuth),
            number_within(part, "elevation", -90.0, 90.0)?.unwrap_or(elevation),
        )
        .title(&part.get("title").map(Setting::text).unwrap_or_default())
        .background(background)
        .zoom(number_within(part, "zoom", 0.01, 100.0)?.unwrap_or(1.0)))
}

/// Gives the settings of a view and of its layers, without those that have their defaults.
pub(super) fn write(view: &View, name: impl Fn(PortId) -> String) -> (Part, Vec<Part>) {
    fn part<const N: usize>(settings: [(&str, Option<String>); N]) -> Part {
        let mut part = Part::default();
        settings
            .iter()
            .filter_map(|(key, value)| Some((key, value.as_ref()?)))
            .for_each(|(key, value)| _ = part.set(key, escaped(value)));
        part
    }
    let colors = |colors: &[Color]| Vec::from(colors).to_value().to_string();
    let layer = |layer: &Layer| {
        let range = layer.range.filter(|range| *range != [0.0, 255.0]);
        part([
            ("from", layer.source.map(&name)),
            ("text", layer.source.is_none().then(|| layer.text.clone())),
            ("window", range.map(|[least, most]| (most - least).to_string())),
            ("level", range.map(|[least, most]| least.midpoint(most).to_string())),
            ("opacity", layer.opacity.map(|opacity| opacity.to_string())),
            ("colormap", layer.colormap.clone()),
            ("colors", (!layer.colors.is_empty()).then(|| colors(&layer.colors))),
            ("rendering", layer.rendering.map(|rendering| rendering.to_value().to_string())),
            ("transfer", layer.transfer.as_ref().map(|transfer| transfer.to_value().to_string())),
        ])
    };
    let panes = Panes::NAMED.into_iter().find(|(_, panes)| *panes == view.panes && *panes != Panes::All);
    let angle = |k: usize| (view.angles[k] != View::USUAL_ANGLES[k]).then(|| view.angles[k].to_string());
    let own = part([
        ("title", (!view.title.is_empty()).then(|| view.title.clone())),
        ("background", (view.background != Color::BLACK).then(|| colors(&[view.background]))),
        ("zoom", (view.zoom != 1.0).then(|| view.zoom.to_string())),
        ("panes", panes.map(|(name, _)| name.into())),
        ("crosshair", view.crosshair.map(|point| point.to_value().to_string())),
        ("azimuth", angle(0)),
        ("elevation", angle(1)),
    ]);
    (own, view.layers.iter().map(layer).collect())
}

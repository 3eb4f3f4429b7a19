//! The modules under `cineflow::`, which every shader may import. `docs/shaders.md` describes them.

use super::source::Source;

struct BuiltIn {
    name: &'static str,
    file: &'static str,
    text: &'static str,
    /// The function of the toolkit that gives the module its constants and placeholders, if it has any.
    set_up_by: Option<&'static str>,
}

macro_rules! modules {
    ($($name:literal => $path:literal, $set_up_by:expr;)*) => {
        const MODULES: &[BuiltIn] = &[$(BuiltIn {
            name: $name,
            file: concat!("shaders/", $path),
            text: include_str!(concat!("../../../shaders/", $path)),
            set_up_by: $set_up_by,
        }),*];
    };
}

modules! {
    "angle" => "modules/angle.wgsl", None;
    "border" => "modules/border.wgsl", Some("Border::apply");
    "cubic" => "modules/cubic.wgsl", None;
    "falloff" => "modules/falloff.wgsl", Some("toolkit::kernels::with_falloff");
    "floats" => "modules/floats.wgsl", Some("toolkit::Planes::kernel");
    "label_color" => "frame/label_color.wgsl", None;
    "number" => "modules/number.wgsl", None;
    "pixels" => "modules/pixels.wgsl", Some("toolkit::kernels::with_pixels");
    "quads" => "modules/quads.wgsl", Some("toolkit::Planes::kernel");
    "ranks" => "modules/ranks.wgsl", Some("toolkit::Planes::kernel");
    "strips" => "modules/strips.wgsl", Some("toolkit::Planes::kernel");
    "summary" => "modules/summary.wgsl", None;
    "window" => "modules/window.wgsl", Some("toolkit::window::kernel");
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|module| module.name)
}

pub(super) fn source(name: &str) -> Option<Source> {
    let module = MODULES.iter().find(|module| module.name == name)?;
    Some(Source { set_up_by: module.set_up_by, ..Source::new(module.text.into(), Some(module.file.into())) })
}

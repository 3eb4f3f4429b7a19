//! The modules under `cineflow::`, which every shader may import. `docs/shaders.md` describes them.

use super::source::Source;

macro_rules! modules {
    ($($name:literal => $path:literal,)*) => {
        /// Each module's name, its file and its text.
        const MODULES: &[(&str, &str, &str)] =
            &[$(($name, concat!("shaders/", $path), include_str!(concat!("../../../shaders/", $path)))),*];
    };
}

modules! {
    "angle" => "nodes/shared/angle.wgsl",
    "cubic" => "nodes/shared/cubic.wgsl",
    "label_color" => "frame/label_color.wgsl",
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|(name, ..)| *name)
}

pub(super) fn source(name: &str) -> Option<Source> {
    let (_, file, text) = MODULES.iter().find(|(known, ..)| *known == name)?;
    Some(Source { text: (*text).into(), name: Some((*file).into()) })
}

//! FAST's `HeatmapRenderer`, as labels: each pixel shows the likeliest of the channels that are confident enough.

use super::attributes::{list, node};
use crate::pipeline::recipe::{AtLine, Part, Setting, WGSL};

/// FAST's colors of the channels, which become labels 1 to 4.
pub(super) const COLORS: &[&str] = &["lime", "blue", "red", "yellow"];

/// The step that makes the labels of the scores at `input`.
pub(super) fn labels(input: &Setting, all: &Part) -> Result<Part, AtLine> {
    let hidden = all.get("hidden-channels");
    let hidden = hidden.map_or(Ok(Vec::new()), |given| {
        let numbers = list(given).into_iter().map(|word| word.parse::<i32>());
        numbers.collect::<Result<_, _>>().map_err(|_| given.refuse("whole numbers"))
    })?;
    let is_shown = [0, 1, 2, 3].map(|channel| (!hidden.contains(&channel)).to_string()).join(", ");
    let code = include_str!("../../../shaders/pipeline/heatmap.wgsl").replace("$IS_SHOWN", &is_shown);
    let least = all.parsed::<f64>("min-confidence")?.unwrap_or(0.5);
    Ok(node(WGSL, input).set("code", code).set("least", least).set("to", "u8").set("channels", 1).clone())
}

//! The content of the messages that hold poses: TRANSFORM, POSITION, TDATA and QTDATA.

use super::message::NAME_BYTES;
use super::numbers::{Bytes, text};
use super::{Matrix, world};
use crate::Metadata;

pub(super) const TYPES: [&str; 4] = ["TRANSFORM", "POSITION", "TDATA", "QTDATA"];
/// The most tools in one message.
const MAX_TOOLS: usize = 256;
const MAX_STATUS_CHARS: usize = 64;

/// A tool's matrix, or the status that says why it has none.
pub type Reading = Result<Matrix, String>;

/// Gives each pose of a message of one of the [`TYPES`], with its name.
pub(super) fn parse(
    kind: &str,
    device: &str,
    mut body: Bytes,
    metadata: &Metadata,
) -> Option<Vec<(String, Reading)>> {
    let matrix = match (kind, body.0.len()) {
        ("TRANSFORM", _) => body.pose()?,
        ("POSITION", 12) => rigid(body.floats()?, [0.0, 0.0, 0.0, 1.0]),
        ("POSITION", 24) => {
            let (position, [x, y, z]) = (body.floats()?, body.floats()?);
            let rest = 1.0 - x * x - y * y - z * z;
            // Rounding may take half a turn a little past the unit sphere.
            rigid(position, [x, y, z, if rest > -1e-5 { rest.max(0.0).sqrt() } else { f64::NAN }])
        }
        ("POSITION", 28) => rigid(body.floats()?, body.floats()?),
        ("POSITION", _) => return listed_positions(device, body),
        _ => return tools(kind, body, metadata),
    };
    Some(vec![(device.into(), reading(matrix, metadata.get("TransformStatus")))])
}

fn tools(kind: &str, mut body: Bytes, metadata: &Metadata) -> Option<Vec<(String, Reading)>> {
    let mut tools = Vec::new();
    while !body.0.is_empty() && tools.len() < MAX_TOOLS {
        let (short_name, _type) = (text(body.take(NAME_BYTES)?, 0), body.take(2)?);
        let matrix = if kind == "TDATA" { body.pose()? } else { rigid(body.floats()?, body.floats()?) };
        // PLUS lists each tool's whole name as `NAMEIndex`, and its status as `NAMEStatus`.
        let index = tools.len().to_string();
        let name = metadata
            .iter()
            .filter(|(key, value)| *value == index && key.starts_with(&short_name))
            .find_map(|(key, _)| key.strip_suffix("Index"))
            .unwrap_or(&short_name);
        tools.push((name.into(), reading(matrix, metadata.get(&format!("{name}Status")))));
    }
    body.0.is_empty().then_some(tools)
}

/// pyigtl's own form of POSITION, which is a list of POINT's entries with a quaternion after each position.
fn listed_positions(device: &str, body: Bytes) -> Option<Vec<(String, Reading)>> {
    let (entries @ [_, ..], []) = body.0.as_chunks::<152>() else { return None };
    let tool = |(index, entry): (usize, &[u8; 152])| {
        let mut entry = Bytes(entry);
        let (name, _group_and_color) = (text(entry.take(64)?, 0), entry.take(36)?);
        let name = match entries.len() {
            _ if !name.is_empty() => name,
            1 => device.into(),
            _ => format!("{device}{index}"),
        };
        Some((name, reading(rigid(entry.floats()?, entry.floats()?), None)))
    };
    (entries.len() <= MAX_TOOLS).then(|| entries.iter().enumerate().map(tool).collect())?
}

fn reading(matrix: Matrix, status: Option<&str>) -> Reading {
    match status.filter(|status| !status.eq_ignore_ascii_case("OK")) {
        Some(status) => Err(status.chars().take(MAX_STATUS_CHARS).collect()),
        None if matrix.as_flattened().iter().all(|cell| cell.is_finite()) => Ok(matrix),
        None => Err("INVALID".into()),
    }
}

/// The pose at a position that is turned by a quaternion of any length. One of no length gives NaN.
fn rigid(position: [f64; 3], [x, y, z, w]: [f64; 4]) -> Matrix {
    let scale = 2.0 / (x * x + y * y + z * z + w * w);
    let axes = [
        [1.0 - scale * (y * y + z * z), scale * (x * y + z * w), scale * (x * z - y * w)],
        [scale * (x * y - z * w), 1.0 - scale * (x * x + z * z), scale * (y * z + x * w)],
        [scale * (x * z + y * w), scale * (y * z - x * w), 1.0 - scale * (x * x + y * y)],
    ];
    world::composed(axes, [1.0; 3], position)
}

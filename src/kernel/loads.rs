//! Works out how a group's members read each of its buffers, which decides how the buffer is best loaded.

use std::cmp::Ordering;

use super::module::{Source, Wiring};
use super::piece::Piece;
use super::shader::{Form, Reach};

/// What readers ask of an image, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// Only the quad at the place of the one that the group is making.
    OwnQuad,
    Quads,
    Pixels,
}

/// What is asked of each of so many `buffers`. `is_result_single` says that the group makes a pixel at a time.
pub(super) fn needs<'a>(
    wiring: &Wiring,
    buffers: usize,
    piece_of: impl Fn(usize) -> &'a Piece,
    is_result_single: bool,
) -> Vec<Need> {
    let of_result = if is_result_single { Need::Pixels } else { Need::OwnQuad };
    let (mut buffers, mut members) = (vec![Need::OwnQuad; buffers], vec![of_result; wiring.len()]);
    for (member, (_, sources)) in wiring.iter().enumerate().rev() {
        let piece = piece_of(member);
        for (input, source) in sources.iter().enumerate() {
            let is_single = || {
                piece.shader.form == Form::Remap || piece.calls("load", input) || piece.calls("sample", input)
            };
            let need = match piece.reach[input] {
                Reach::Same => members[member],
                _ if is_single() => Need::Pixels,
                _ => Need::Quads,
            };
            match *source {
                Source::Buffer(buffer) => buffers[buffer] = buffers[buffer].max(need),
                // Pixels with other channels are regrouped, from other places.
                Source::Member(producer) => {
                    let (made, taken) = (piece_of(producer).shader.output, piece.shader.inputs[input].1);
                    members[producer] = match made.channels.cmp(&taken.channels) {
                        Ordering::Greater => Need::Pixels,
                        Ordering::Less => need.max(Need::Quads),
                        Ordering::Equal => need,
                    };
                }
                Source::Unbound => {}
            }
        }
    }
    buffers
}

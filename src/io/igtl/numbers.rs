//! The numbers and names in a message's body. All numbers are big-endian.

use super::{Matrix, world};

/// The number that IANA gives this character set.
const LATIN_1: usize = 4;

/// Takes values off the front of a body.
pub(super) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn whole(&mut self, bytes: usize) -> Option<usize> {
        Some(self.take(bytes)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Each float goes through the shortest decimal, so that a spacing of 0.3 is 0.3 again.
    pub fn floats<const COUNT: usize>(&mut self) -> Option<[f64; COUNT]> {
        let floats = self.take(4 * COUNT)?.as_chunks().0;
        Some(std::array::from_fn(|at| f32::from_be_bytes(floats[at]).to_string().parse().unwrap_or(f64::NAN)))
    }

    /// Takes four columns of three floats, as a matrix.
    pub fn pose(&mut self) -> Option<Matrix> {
        Some(world::composed([self.floats()?, self.floats()?, self.floats()?], [1.0; 3], self.floats()?))
    }
}

/// The text up to the first zero byte. Any `encoding` but Latin-1 is read as UTF-8.
pub(super) fn text(bytes: &[u8], encoding: usize) -> String {
    let bytes = bytes.split(|byte| *byte == 0).next().unwrap_or_default();
    if encoding == LATIN_1 {
        bytes.iter().map(|&byte| char::from(byte)).collect()
    } else {
        String::from_utf8_lossy(bytes).into()
    }
}

pub(super) fn pose_bytes(pose: &Matrix) -> impl Iterator<Item = u8> {
    (0..12).flat_map(|cell| (pose[cell % 3][cell / 3] as f32).to_be_bytes())
}

//! The numbers in a message's body. All are big-endian.

/// Takes values off the front of a body.
pub(super) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn whole(&mut self, bytes: usize) -> Option<usize> {
        Some(self.take(bytes)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Takes four columns of three floats, as a matrix.
    pub fn pose(&mut self) -> Option<[[f64; 4]; 4]> {
        let floats = self.take(48)?.as_chunks().0;
        let cell = |row: usize, column: usize| {
            if row < 3 { f32::from_be_bytes(floats[3 * column + row]) } else { f32::from(column == 3) }
        };
        // Each goes through the shortest decimal, so that a spacing of 0.3 is 0.3 again.
        Some(std::array::from_fn(|row| {
            std::array::from_fn(|column| cell(row, column).to_string().parse().unwrap_or(f64::NAN))
        }))
    }
}

pub(super) fn pose_bytes(pose: &[[f64; 4]; 4]) -> impl Iterator<Item = u8> {
    (0..12).flat_map(|cell| (pose[cell % 3][cell / 3] as f32).to_be_bytes())
}

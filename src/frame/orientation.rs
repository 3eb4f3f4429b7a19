//! Which way up an image is shown.

/// How an image's axes lie on the screen, whose own run to the right, down and away.
///
/// It follows from the direction, unless a step such as `flip` has turned the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orientation {
    toward: [u8; 3],
    is_reversed: [bool; 3],
}

impl Orientation {
    /// The image is shown as it is stored.
    pub const UPRIGHT: Self = Self { toward: [0, 1, 2], is_reversed: [false; 3] };

    /// The orientation that comes nearest to a direction, for an image of so many axes.
    pub fn nearest(direction: [[f64; 3]; 3], axes: usize) -> Self {
        let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let part = |order: &[u8; 3], axis: usize| direction[axis][usize::from(order[axis])];
        let fit = |order: &[u8; 3]| (0..axes.min(3)).map(|axis| part(order, axis).abs()).sum::<f64>();
        // Of equally good ones, the first changes least.
        let toward = orders.into_iter().rev().max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or(orders[0]);
        Self { toward, is_reversed: [0, 1, 2].map(|axis| part(&toward, axis) < 0.0) }
    }

    /// The unit vector on the screen along each of the image's axes.
    pub fn direction(&self) -> [[f64; 3]; 3] {
        [0, 1, 2].map(|axis| {
            let sign = if self.is_reversed[axis] { -1.0 } else { 1.0 };
            [0, 1, 2].map(|screen| if screen == self.toward[axis] { sign } else { 0.0 })
        })
    }

    /// The screen's axis that each of the image's runs along.
    pub fn toward(&self) -> [usize; 3] {
        self.toward.map(usize::from)
    }

    /// Whether each of the image's axes runs against the screen's.
    pub fn is_reversed(&self) -> [bool; 3] {
        self.is_reversed
    }

    /// The orientation of an image whose axes run along these of this one, with steps of these signs.
    pub(super) fn following(&self, axes: [(usize, f64); 3]) -> Self {
        Self {
            toward: axes.map(|(axis, _)| self.toward[axis]),
            is_reversed: axes.map(|(axis, step)| self.is_reversed[axis] != (step < 0.0)),
        }
    }
}

//! Where the pixels of a new image came from.

/// An affine map from the pixels of a new image to those of its source.
///
/// A node that moves pixels states this, and spacing, origin, regions and poses follow.
///
/// ```
/// // Each new pixel stands for two of the source's, from its column 100 on.
/// let map = cineflow::frame::PixelMap::grid([100.5, 0.5, 0.0], [2.0, 2.0, 1.0]);
/// assert_eq!(map.source_of([10.0, 0.0, 0.0]), [120.5, 0.5, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelMap([[f64; 4]; 3]);

impl PixelMap {
    /// Every pixel stays where it is.
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);

    /// Each row gives one of the source's axes: the factors of the new x, y and z, and then a constant.
    pub fn new(rows: [[f64; 4]; 3]) -> Self {
        Self(rows)
    }

    /// The first new pixel is at `first` of the source, and the others are `steps` apart.
    pub fn grid(first: [f64; 3], steps: [f64; 3]) -> Self {
        let ([x, y, z], [dx, dy, dz]) = (first, steps);
        Self([[dx, 0.0, 0.0, x], [0.0, dy, 0.0, y], [0.0, 0.0, dz, z]])
    }

    /// Each new axis runs along this one of the source.
    pub fn permuting(axes: [usize; 3]) -> Self {
        Self(std::array::from_fn(|row| {
            std::array::from_fn(|column| f64::from(axes.get(column) == Some(&row)))
        }))
    }

    /// The rows, as [`PixelMap::new`] takes them.
    pub fn rows(&self) -> [[f64; 4]; 3] {
        self.0
    }

    /// The position in the source that a new pixel came from.
    pub fn source_of(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        self.0.map(|[a, b, c, constant]| a * x + b * y + c * z + constant)
    }

    /// The map of an image that `later` makes of this map's image.
    #[must_use]
    pub fn then(&self, later: &Self) -> Self {
        Self(self.0.map(|row| {
            std::array::from_fn(|column| {
                let constant = if column == 3 { row[3] } else { 0.0 };
                (0..3).map(|axis| row[axis] * later.0[axis][column]).sum::<f64>() + constant
            })
        }))
    }

    /// The map from the source to the new image, unless this one flattens the image.
    pub fn inverse(&self) -> Option<Self> {
        let m = self.0;
        let cofactor = |row: usize, column: usize| {
            let ([a, b], [c, d]) =
                ([1, 2].map(|next| (row + next) % 3), [1, 2].map(|next| (column + next) % 3));
            m[a][c] * m[b][d] - m[a][d] * m[b][c]
        };
        let determinant: f64 = (0..3).map(|column| m[0][column] * cofactor(0, column)).sum();
        let undone = [0, 1, 2].map(|row| {
            let [x, y, z] = [0, 1, 2].map(|column| cofactor(column, row) / determinant + 0.0);
            [x, y, z, 0.0 - (x * m[0][3] + y * m[1][3] + z * m[2][3])]
        });
        undone.as_flattened().iter().all(|factor| factor.abs() < 1e9).then_some(Self(undone))
    }

    /// The source's axis that a new axis runs along, and the step, unless it runs askew.
    pub(super) fn along(&self, axis: usize) -> Option<(usize, f64)> {
        let mut parts = (0..3).map(|row| (row, self.0[row][axis])).filter(|(_, step)| *step != 0.0);
        parts.next().filter(|_| parts.next().is_none())
    }

    /// [`PixelMap::along`] for every axis, if none runs askew.
    pub(super) fn along_axes(&self) -> Option<[(usize, f64); 3]> {
        let all = [self.along(0)?, self.along(1)?, self.along(2)?];
        (all.iter().fold(0, |seen, (row, _)| seen | 1 << row) == 0b111).then_some(all)
    }
}

use super::space::Placed;
use crate::ImageSpec;
use crate::nodes::toolkit::vectors::{Vector, dot, minus, plus, scaled};

/// A camera that looks at a point in a volume's space.
///
/// It sees a point at a column, a row and a *depth*: the distance behind the center, along the line of sight.
///
/// ```
/// use cineflow::nodes::Viewpoint;
///
/// let front = Viewpoint::new([0.0; 3], 50.0, [101, 100]);
/// assert_eq!(front.project([10.0, 3.0, 20.0]), Some([60.0, 29.5, 3.0]));
/// let from_above = front.turned(0.0, 90.0).with_perspective(30.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Viewpoint {
    /// The picture's width and height.
    pub size: [usize; 2],
    /// The point that is seen in the picture's middle.
    pub center: [f64; 3],
    /// The unit vectors that point right, down and away. They are right-handed, so the picture is no mirror image.
    pub axes: [[f64; 3]; 3],
    /// The length that a pixel spans at the center's depth.
    pub pixel: f64,
    /// How far the eye is from the center. Without that, the rays are parallel.
    pub distance: Option<f64>,
}

impl Viewpoint {
    /// Looks from the patient's front, with x to the right and z up, at a sphere that just fits the picture.
    pub fn new(center: [f64; 3], radius: f64, size: [usize; 2]) -> Self {
        let axes = [[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]];
        Self { size, center, axes, pixel: 2.0 * radius / size[0].min(size[1]) as f64, distance: None }
    }

    /// Like [`Viewpoint::new`], for the sphere around a volume, which so fits however it is turned.
    pub fn around(volume: &ImageSpec, size: [usize; 2]) -> Self {
        let placed = Placed::new(volume);
        Self::new(placed.middle(), placed.radius(), size)
    }

    /// Moves the eye around the center by so many degrees: first to the right, and then up.
    pub fn turned(self, azimuth: f64, elevation: f64) -> Self {
        let [right, down, away] = self.axes;
        let [right, away] = rotated(right, away, azimuth);
        let [away, down] = rotated(away, down, elevation);
        Self { axes: [right, down, away], ..self }
    }

    /// Places the eye so that the picture's shorter side spans this angle. With 0 the rays are parallel.
    pub fn with_perspective(self, degrees: f64) -> Self {
        let half_side = self.pixel * self.size[0].min(self.size[1]) as f64 / 2.0;
        let distance = half_side / (degrees / 2.0).to_radians().tan();
        Self { distance: (distance.is_finite() && distance > 0.0).then_some(distance), ..self }
    }

    /// Shows everything so many times as large. The eye stays where it is.
    pub fn zoomed(self, factor: f64) -> Self {
        Self { pixel: self.pixel / factor, ..self }
    }

    /// The column, row and depth of a point, unless it is at or behind the eye. Pixels' centers are whole numbers.
    pub fn project(&self, point: [f64; 3]) -> Option<[f64; 3]> {
        let [right, down, depth] = self.axes.map(|axis| dot(axis, minus(point, self.center)));
        let (pixel, [x, y]) = (self.pixel_at(depth), self.middle());
        (pixel > 0.0).then(|| [x + right / pixel, y + down / pixel, depth])
    }

    /// The point that is seen at a column, a row and a depth.
    pub fn unproject(&self, [column, row, depth]: [f64; 3]) -> [f64; 3] {
        let (pixel, [x, y]) = (self.pixel_at(depth), self.middle());
        let lengths = [(column - x) * pixel, (row - y) * pixel, depth];
        self.axes
            .into_iter()
            .zip(lengths)
            .fold(self.center, |point, (axis, length)| plus(point, scaled(axis, length)))
    }

    fn pixel_at(&self, depth: f64) -> f64 {
        self.pixel * self.distance.map_or(1.0, |distance| 1.0 + depth / distance)
    }

    fn middle(&self) -> [f64; 2] {
        self.size.map(|side| (side as f64 - 1.0) / 2.0)
    }
}

/// Turns two axes in their plane, the first toward the second.
fn rotated(first: Vector, second: Vector, degrees: f64) -> [Vector; 2] {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    [plus(scaled(first, cosine), scaled(second, sine)), minus(scaled(second, cosine), scaled(first, sine))]
}

//! Where an image's pixels lie in space.

use super::{Fan, Scan};

/// An image's spacing, origin and direction, in millimetres, x first.
///
/// The centre of pixel `(x, y, z)` lies at `origin + x·spacing[0]·direction[0] + …`.
/// A 2D image ignores the third spacing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    spacing: Option<[f64; 3]>,
    origin: [f64; 3],
    direction: [[f64; 3]; 3],
    pub(crate) scan: Scan,
}

impl Default for Geometry {
    /// Unknown spacing, at the origin, along the axes.
    fn default() -> Self {
        Self {
            spacing: None,
            origin: [0.0; 3],
            direction: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            scan: Scan::Unstated,
        }
    }
}

impl Geometry {
    /// The third axis of a plane with these two.
    pub(crate) fn normal([a, b, c]: [f64; 3], [d, e, f]: [f64; 3]) -> [f64; 3] {
        [b * f - c * e, c * d - a * f, a * e - b * d]
    }

    /// The distance between pixel centres along each axis, if it is known.
    pub fn spacing(&self) -> Option<[f64; 3]> {
        self.spacing
    }

    /// The position of the first pixel's centre.
    pub fn origin(&self) -> [f64; 3] {
        self.origin
    }

    /// The unit vector along each of the image's axes.
    pub fn direction(&self) -> [[f64; 3]; 3] {
        self.direction
    }

    /// How the pixels relate to the beams of an ultrasound scan.
    pub fn scan(&self) -> Scan {
        self.scan
    }

    /// Says how the pixels relate to the beams of an ultrasound scan.
    #[must_use]
    pub fn with_scan(self, scan: Scan) -> Self {
        Self { scan, ..self }
    }

    /// Sets the spacing. One that is not positive and finite makes it unknown.
    #[must_use]
    pub fn with_spacing(self, spacing: [f64; 3]) -> Self {
        let is_real = spacing.iter().all(|step| step.is_finite() && *step > 0.0);
        Self { spacing: is_real.then_some(spacing), ..self }
    }

    /// Sets the origin.
    #[must_use]
    pub fn with_origin(self, origin: [f64; 3]) -> Self {
        Self { origin, ..self }
    }

    /// Sets the direction.
    #[must_use]
    pub fn with_direction(self, direction: [[f64; 3]; 3]) -> Self {
        Self { direction, ..self }
    }

    /// Where a position in pixels lies, if the spacing is known.
    pub fn position(&self, pixel: [f64; 3]) -> Option<[f64; 3]> {
        let spacing = self.spacing?;
        let along = |world: usize, axis: usize| pixel[axis] * spacing[axis] * self.direction[axis][world];
        Some(std::array::from_fn(|world| {
            self.origin[world] + (0..3).map(|axis| along(world, axis)).sum::<f64>()
        }))
    }

    /// The geometry of a grid whose first pixel is at `first` of this one, and whose pixels are
    /// `steps` of these apart. With unknown spacing the origin cannot follow, and stays.
    pub fn regridded(self, first: [f64; 3], steps: [f64; 3]) -> Self {
        Self {
            scan: match self.scan {
                Scan::Fan(fan) => Scan::Fan(Fan {
                    first: fan.at([first[0], first[1]]),
                    steps: [0, 1].map(|axis| fan.steps[axis] * steps[axis]),
                    ..fan
                }),
                other => other,
            },
            origin: self.position(first).unwrap_or(self.origin),
            spacing: self
                .spacing
                .map(|spacing| std::array::from_fn(|axis| spacing[axis] * steps[axis].abs())),
            direction: std::array::from_fn(|axis| {
                self.direction[axis].map(|part| part * steps[axis].signum() + 0.0)
            }),
        }
    }

    /// The geometry of an image whose axes are these of this one.
    pub fn permuted(self, axes: [usize; 3]) -> Self {
        Self {
            spacing: self.spacing.map(|spacing| axes.map(|axis| spacing[axis])),
            direction: axes.map(|axis| self.direction[axis]),
            scan: if axes[..2] == [0, 1] || self.scan == Scan::Converted {
                self.scan
            } else {
                Scan::Unstated
            },
            ..self
        }
    }
}

//! Where an image's pixels lie in space.

/// An image's spacing, origin and direction, in millimetres, x first.
///
/// The centre of pixel `(x, y, z)` lies at `origin + x·spacing[0]·direction[0] + …`.
/// A 2D image ignores the third spacing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    spacing: Option<[f64; 3]>,
    origin: [f64; 3],
    direction: [[f64; 3]; 3],
}

impl Default for Geometry {
    /// Unknown spacing, at the origin, along the axes.
    fn default() -> Self {
        Self {
            spacing: None,
            origin: [0.0; 3],
            direction: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        }
    }
}

impl Geometry {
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
}

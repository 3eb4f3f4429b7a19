//! What an image's values and axes are, on the way from channel data to a picture.

/// What an image's values are. It passes through every node that does not change it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Quantity {
    /// Nothing has said what the values are.
    #[default]
    Unknown,
    /// The echoes that each element of a probe received.
    Channels,
    /// A scanner's RF lines, as they are stored.
    Lines(RfLayout),
    /// Beamformed echoes that still have their phase.
    Beamformed,
    /// The envelope of echoes.
    Amplitude,
    /// The square of an amplitude.
    Power,
    /// A level in decibels.
    Decibels,
    /// The speed toward the probe.
    Velocity,
}

impl Quantity {
    /// The quantities that users can state, and that files keep by name.
    pub const NAMED: [Self; 5] =
        [Self::Unknown, Self::Amplitude, Self::Power, Self::Decibels, Self::Velocity];

    /// Its name, such as `power`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Channels => "channels",
            Self::Lines(_) => "lines",
            Self::Beamformed => "beamformed",
            Self::Amplitude => "amplitude",
            Self::Power => "power",
            Self::Decibels => "decibels",
            Self::Velocity => "velocity",
        }
    }

    /// The one of [`Quantity::NAMED`] that has this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.into_iter().find(|known| known.name().eq_ignore_ascii_case(name.trim()))
    }
}

/// How a scanner stores the samples of its lines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RfLayout {
    /// Each sample is one real number.
    Real,
    /// I and Q take turns along a line.
    Pairs,
    /// A line of I is followed by one of Q.
    Lines,
}

impl RfLayout {
    /// Each layout with the name that PLUS gives its image type.
    pub(crate) const NAMES: [(Self, &str); 3] =
        [(Self::Real, "RF_REAL"), (Self::Pairs, "RF_IQ_LINE"), (Self::Lines, "RF_I_LINE_Q_LINE")];
}

/// How an image's pixels relate to the beams of an ultrasound scan.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Scan {
    /// Nothing is known of beams, so the spacing alone places the pixels.
    #[default]
    Unstated,
    /// Columns are beams that fan out, and rows are depths along them.
    Fan(Fan),
    /// The beams have been drawn where they lie.
    Converted,
}

/// Where the beams of a sector or a curved scan lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fan {
    /// The first column's angle in degrees, and the first row's depth in millimetres from the probe.
    pub first: [f64; 2],
    /// The steps to the next column and the next row, in the same units.
    pub steps: [f64; 2],
    /// The probe's radius in millimetres, which is 0 for a sector.
    pub radius: f64,
    /// The z at which the beams meet, in millimetres.
    pub apex: f64,
}

impl Fan {
    /// The angle and the depth at a column and a row.
    pub fn at(&self, pixel: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.first[axis] + pixel[axis] * self.steps[axis])
    }

    /// The `[x, z]` of an angle and a depth.
    pub fn position(&self, [angle, depth]: [f64; 2]) -> [f64; 2] {
        let (sine, cosine) = angle.to_radians().sin_cos();
        [(self.radius + depth) * sine, (self.radius + depth) * cosine + self.apex]
    }
}

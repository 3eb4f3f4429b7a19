//! The scaling of stored values that NIfTI and DICOM define.

use crate::Result;
use crate::array::DType;
use crate::frame::Image;

#[derive(Clone, Copy)]
pub(super) struct Rescale {
    slope: f64,
    intercept: f64,
}

impl Rescale {
    /// `None` if it changes nothing. A slope of 0 or NaN stands for no scaling.
    pub fn new(slope: f64, intercept: f64) -> Option<Self> {
        let intercept = if intercept.is_finite() { intercept } else { 0.0 };
        (slope.is_finite() && slope != 0.0 && (slope, intercept) != (1.0, 0.0))
            .then_some(Self { slope, intercept })
    }

    #[cfg(feature = "dicom")]
    pub const fn identity() -> Self {
        Self { slope: 1.0, intercept: 0.0 }
    }

    /// The float that holds every value of `stored`.
    pub fn dtype(stored: DType) -> DType {
        if stored.size() <= 2 || stored == DType::F32 { DType::F32 } else { DType::F64 }
    }

    pub fn of(self, stored: f64) -> f64 {
        stored * self.slope + self.intercept
    }

    pub fn apply(self, image: &Image) -> Result<Image> {
        let spec = image.spec().with_dtype(Self::dtype(image.spec().dtype()));
        let scaled = |number: crate::array::Number| self.of(number.real());
        match spec.dtype() {
            DType::F32 => Image::new(spec, image.array().numbers(|number| scaled(number) as f32)?),
            _ => Image::new(spec, image.array().numbers(scaled)?),
        }
    }
}

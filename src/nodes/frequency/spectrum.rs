use super::{floats, spatial_axes};
use crate::array::{self as np, fft};
use crate::{Description, FilterPorts, Geometry, Image, Parameter, Plan, Process, Result};

/// The logarithm of the spectrum's magnitude, `ln(1 + |F|)`, with the frequency zero in the middle.
///
/// Each channel is transformed over all spatial axes, in `f32`, or `f64` if the image is. By default
/// the result is divided by the frame's greatest value, so that it shows as a picture.
///
/// ```
/// let picture = cineflow::Spectrum::new();
/// let numbers = cineflow::Spectrum::new().normalize(false);
/// ```
pub struct Spectrum {
    is_normalized: bool,
}

impl Spectrum {
    /// A spectrum with values from 0 to 1.
    pub fn new() -> Self {
        Self { is_normalized: true }
    }

    /// Sets whether each frame is scaled to 0..1.
    #[must_use]
    pub fn normalize(self, is_normalized: bool) -> Self {
        Self { is_normalized }
    }
}

impl Default for Spectrum {
    fn default() -> Self {
        Self::new()
    }
}

impl Process for Spectrum {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Description::new("spectrum", "Shows the log magnitude of the spectrum, with zero in the middle")
            .parameter(Parameter::new("normalize", "Scale each frame to 0..1", |node: &mut Self| {
                &mut node.is_normalized
            }))
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (spec, image) = (plan.spec(ports.input)?, floats(&plan.array(ports.input)?)?);
        let axes = spatial_axes(&spec);
        let mut levels = np::asarray(np::log1p(np::abs(fft::fftn(&image, &axes[..]))))?;
        if self.is_normalized {
            // A black frame stays black.
            levels = np::asarray(&levels / np::maximum(np::max(&levels, ..), 1e-30))?;
        }
        // Its pixels are frequencies, which have no place in space.
        let output = spec.with_dtype(image.dtype()).with_geometry(Geometry::default());
        plan.compute_array_as(ports.output, output, fft::fftshift(levels, &axes[..]))
    }
}

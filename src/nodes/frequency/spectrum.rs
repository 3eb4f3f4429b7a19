use super::{floats, spatial_axes};
use crate::array::{self as np, fft};
use crate::frame::Orientation;
use crate::{Description, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Shows the spectrum's magnitude as `ln(1 + |F|)`, with the frequency zero in the middle.
    ///
    /// Each channel is transformed over all spatial axes, in `f32`, or `f64` if the image is.
    ///
    /// ```
    /// let picture = cineflow::Spectrum::default();
    /// let numbers = cineflow::Spectrum::default().normalize(false);
    /// ```
    #[step("spectrum", example = "spectrum")]
    pub struct Spectrum {
        /// Divide each frame by its greatest value, so that it shows as a picture.
        pub normalize: bool = true,
    }
}

impl Process for Spectrum {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (spec, image) = (plan.spec(ports.input)?, floats(&plan.array(ports.input)?)?);
        let axes = spatial_axes(&spec);
        let mut levels = np::asarray(np::log1p(np::abs(fft::fftn(&image, &axes[..]))))?;
        if self.normalize {
            // A black frame stays black.
            levels = np::asarray(&levels / np::maximum(np::max(&levels, ..), 1e-30))?;
        }
        // Its pixels are frequencies, which have no place in space.
        let output = spec
            .with_dtype(image.dtype())
            .with_new_values()
            .unplaced()
            .with_orientation(Orientation::UPRIGHT);
        let output = if self.normalize { output.with_shades() } else { output };
        plan.compute_array_as(ports.output, output, fft::fftshift(levels, &axes[..]))
    }
}

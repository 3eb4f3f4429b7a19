use super::{floats, spatial_axes};
use crate::array::{self as np, Expression, fft};
use crate::nodes::toolkit::kernels;
use crate::{Array, DType, Description, Error, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Keeps a band of spatial frequencies: a low, high or band pass.
    ///
    /// Frequencies reach 0.5 along an axis, and count the same in every direction. Each edge of the band is
    /// Butterworth's, `1 / (1 + (f / cutoff)^(2 order))`, so half of the amplitude passes at the cutoff. The
    /// image wraps around at its borders. A high pass has negative values, so give it a signed type or keep
    /// the mean; a note says if values were clipped.
    ///
    /// ```
    /// use cineflow::FrequencyFilter;
    ///
    /// let smooth = FrequencyFilter::low_pass(0.1);
    /// let texture = FrequencyFilter::band_pass(0.02, 0.2).order(4).keep_mean(true);
    /// ```
    #[step("frequency-filter", example = "frequency-filter:max=0.06")]
    pub struct FrequencyFilter {
        /// Higher frequencies are removed.
        max: f64 => unit("cycles per pixel").range(1e-6, 1.0),
        /// Lower frequencies are removed.
        min: f64 => unit("cycles per pixel").range(1e-6, 1.0),
        /// How steep the band's edges are. Steep ones ring.
        pub order: u32 = 2 => range(1.0, 32.0),
        /// Let the frequency zero pass in any case.
        pub keep_mean: bool = false,
        /// The result's type; else the input's.
        pub to: DType,
    }
}

impl FrequencyFilter {
    /// Keeps what lies between two frequencies. `None` leaves that side open.
    pub fn band_pass(min: impl Into<Option<f64>>, max: impl Into<Option<f64>>) -> Self {
        Self { min: min.into(), max: max.into(), ..Self::default() }
    }

    /// Keeps what lies below `max`.
    pub fn low_pass(max: f64) -> Self {
        Self::band_pass(None, max)
    }

    /// Keeps what lies above `min`.
    pub fn high_pass(min: f64) -> Self {
        Self::band_pass(min, None)
    }

    /// The gain at each point of the `rfftn` of `image` over its first `axes`.
    fn gains(&self, image: &Array, axes: usize) -> Result<Array> {
        let mut squared = Expression::from(0);
        for (axis, &length) in image.shape()[..axes].iter().enumerate() {
            let frequencies = if axis + 1 == axes { fft::rfftfreq } else { fft::fftfreq };
            squared =
                squared + np::square(frequencies(length, 1.0, image.dtype())?.along(axis, image.ndim()));
        }
        let squared = np::asarray(squared)?;
        let below = |cutoff: f64| 1 / (1 + np::pow(&squared / cutoff.powi(2), self.order));
        let gains = self.max.map_or(1.into(), below) * self.min.map_or(1.into(), |min| 1 - below(min));
        np::asarray(np::where_(np::equal(&squared, 0) & self.keep_mean, 1, gains).astype(image.dtype()))
    }
}

impl Process for FrequencyFilter {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        if let Some((min, max)) = self.min.zip(self.max).filter(|(min, max)| min >= max) {
            return Err(Error::parameter("min", min, format!("less than `max`, which is {max}")));
        }
        let (spec, image) = (plan.spec(ports.input)?, floats(plan, ports.input)?);
        let axes = spatial_axes(&spec);
        let options = || fft::over(&axes[..]).lengths(&image.shape()[..axes.len()]);
        let filtered =
            fft::irfftn(fft::rfftn(&image, options())? * self.gains(&image, axes.len()), options());
        let dtype = self.to.unwrap_or(spec.dtype());
        if self.min.is_none() && spec.dtype().promote(dtype) == dtype {
            return plan.compute_array_as(ports.output, spec.with_dtype(dtype), filtered);
        }
        // Without the lowest frequencies, the values swing about 0.
        let output = if self.min.is_some() { spec.with_new_values() } else { spec };
        let filtered = plan.temporary_array(output.with_dtype(image.dtype()), filtered)?;
        let result = kernels::saturated(plan, filtered, dtype)?;
        plan.send(ports.output, result)
    }
}

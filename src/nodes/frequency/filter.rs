use super::{floats, spatial_axes};
use crate::array::{self as np, Array, Expression, fft};
use crate::{DType, Description, Error, FilterPorts, Image, Parameter, Plan, Process, Result};

/// Keeps a band of spatial frequencies: a low, high or band pass.
///
/// Frequencies are in cycles per pixel, up to 0.5 along an axis, and count the same in every
/// direction. Each edge of the band is Butterworth's, `1 / (1 + (f / cutoff)^(2 order))`, so half of
/// the amplitude passes at the cutoff. The image is taken to repeat beyond its borders.
///
/// The type is kept unless another is asked for; integers round and saturate. A high pass has
/// negative values, so give it a signed type or keep the mean.
///
/// ```
/// use cineflow::FrequencyFilter;
///
/// let smooth = FrequencyFilter::low_pass(0.1);
/// let texture = FrequencyFilter::band_pass(0.02, 0.2).order(4).keep_mean(true);
/// ```
pub struct FrequencyFilter {
    min: Option<f64>,
    max: Option<f64>,
    order: u32,
    keeps_mean: bool,
    to: Option<DType>,
}

impl FrequencyFilter {
    /// Keeps what lies between two frequencies. `None` leaves that side open.
    pub fn band_pass(min: impl Into<Option<f64>>, max: impl Into<Option<f64>>) -> Self {
        Self { min: min.into(), max: max.into(), order: 2, keeps_mean: false, to: None }
    }

    /// Keeps what lies below `max`.
    pub fn low_pass(max: f64) -> Self {
        Self::band_pass(None, max)
    }

    /// Keeps what lies above `min`.
    pub fn high_pass(min: f64) -> Self {
        Self::band_pass(min, None)
    }

    /// Sets how steep the edges are; 2 by default. Steep ones ring.
    #[must_use]
    pub fn order(self, order: u32) -> Self {
        Self { order, ..self }
    }

    /// Sets whether the frequency zero passes in any case.
    #[must_use]
    pub fn keep_mean(self, keeps_mean: bool) -> Self {
        Self { keeps_mean, ..self }
    }

    /// Sets the result's element type.
    #[must_use]
    pub fn to(self, dtype: DType) -> Self {
        Self { to: Some(dtype), ..self }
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
        np::asarray(np::where_(np::equal(&squared, 0) & self.keeps_mean, 1, gains).astype(image.dtype()))
    }
}

impl Process for FrequencyFilter {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        let frequency = |parameter: Parameter<Self>| parameter.unit("cycles per pixel").range(1e-6, 1.0);
        Description::new("frequency-filter", "Keeps a band of spatial frequencies: a low, high or band pass")
            .parameter(frequency(Parameter::new(
                "max",
                "Higher frequencies are removed",
                |node: &mut Self| &mut node.max,
            )))
            .parameter(frequency(Parameter::new(
                "min",
                "Lower frequencies are removed",
                |node: &mut Self| &mut node.min,
            )))
            .parameter(
                Parameter::new("order", "How steep the band's edges are", |node: &mut Self| &mut node.order)
                    .range(1.0, 32.0),
            )
            .parameter(Parameter::new("keep-mean", "Let the frequency zero pass", |node: &mut Self| {
                &mut node.keeps_mean
            }))
            .parameter(Parameter::new("to", "The result's type; else the input's", |node: &mut Self| {
                &mut node.to
            }))
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        if let Some((min, max)) = self.min.zip(self.max).filter(|(min, max)| min >= max) {
            return Err(Error::Parameter {
                name: "min".into(),
                value: min.to_string(),
                expected: format!("less than `max`, which is {max}"),
            });
        }
        let (spec, image) = (plan.spec(ports.input)?, floats(&plan.array(ports.input)?)?);
        let axes = spatial_axes(&spec);
        let options = || fft::over(&axes[..]).lengths(&image.shape()[..axes.len()]);
        let filtered =
            fft::irfftn(fft::rfftn(&image, options())? * self.gains(&image, axes.len()), options());
        plan.compute_array_as(ports.output, spec.with_dtype(self.to.unwrap_or(spec.dtype())), filtered)
    }
}

use crate::nodes::{narrow_spec, shader};
use crate::{
    Argument, Array, DType, Description, Error, FilterPorts, Image, ImageSpec, Kernel, Parameter, Plan,
    Process, Result,
};

/// The one-pass kernel reaches one group of four pixels to each side.
const ONE_PASS_RADIUS: usize = 4;
/// Each strip filters `2 × radius` extra rows, so taller ones waste less but leave a GPU idle.
/// In the `chain` benchmark, 16 is slower and more than 32 gains little.
const STRIP_ROWS: u32 = 32;
const STRIP_WORKGROUP: usize = 32;

/// Blurs with a Gaussian, along every axis of the image or volume.
///
/// Edge pixels repeat beyond the border. The weights are sampled at whole pixels and sum to 1.
/// Sums stay in f32, so an integer result rounds once. Cost grows linearly with the size.
///
/// ```
/// let seven_by_seven = cineflow::Gaussian::new(1.5).size(7);
/// ```
pub struct Gaussian {
    sigma: f64,
    size: Option<u32>,
}

impl Gaussian {
    /// `sigma` is in pixels. The window reaches three times as far.
    pub fn new(sigma: f64) -> Self {
        Self { sigma, size: None }
    }

    /// Sets the window's width, an odd number of pixels.
    #[must_use]
    pub fn size(self, size: u32) -> Self {
        Self { size: Some(size), ..self }
    }

    /// From the center outward.
    fn weights(&self) -> Result<Vec<f32>> {
        let radius = match self.size {
            Some(size) if size % 2 == 0 => {
                return Err(Error::Parameter {
                    name: "size".into(),
                    value: size.to_string(),
                    expected: "an odd number".into(),
                });
            }
            Some(size) => size / 2,
            None => (3.0 * self.sigma).ceil() as u32,
        };
        let bell: Vec<f64> =
            (0..=radius).map(|offset| (-0.5 * (f64::from(offset) / self.sigma).powi(2)).exp()).collect();
        let total = 2.0 * bell.iter().sum::<f64>() - bell[0];
        Ok(bell.iter().map(|height| (height / total) as f32).collect())
    }
}

impl Process for Gaussian {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Description::new("gaussian", "Blurs with a Gaussian; edge pixels repeat")
            .parameter(
                Parameter::new("sigma", "The standard deviation", |node: &mut Self| &mut node.sigma)
                    .unit("pixels")
                    .range(0.01, 100.0),
            )
            .parameter(
                Parameter::new(
                    "size",
                    "The window's odd width; else it reaches 3 sigma",
                    |node: &mut Self| &mut node.size,
                )
                .unit("pixels")
                .range(1.0, 601.0),
            )
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (spec, weights) = (narrow_spec(plan, ports.input)?, self.weights()?);
        if let Some(kernel) = one_pass(&spec, &weights) {
            return plan.compute(ports.output, spec, kernel.bind("image", ports.input));
        }
        let (radius, weights) = (weights.len() as i32 - 1, Array::from_iter(weights));
        let along = |axis: u32, image: Argument| {
            Kernel::pixel(shader!("filters/gaussian_axis.wgsl"))
                .constant("AXIS", axis)
                .parameter("radius", radius)
                .bind("image", image)
                .bind("weights", &weights)
        };
        let (mut image, last) = (ports.input.into(), if spec.depth().is_some() { 2 } else { 1 });
        for axis in 0..last {
            image = plan.temporary(spec.with_dtype(DType::F32), along(axis, image))?.into();
        }
        plan.compute(ports.output, spec, along(last, image))
    }
}

/// The fast kernel, for the frames that it suits.
fn one_pass(spec: &ImageSpec, weights: &[f32]) -> Option<Kernel> {
    let radius = weights.len() - 1;
    let workgroups =
        [(spec.width() / 4).div_ceil(STRIP_WORKGROUP), spec.height().div_ceil(STRIP_ROWS as usize), 1];
    let suits = spec.channels() == 1
        && spec.depth().is_none()
        && spec.width().is_multiple_of(4)
        && radius <= ONE_PASS_RADIUS;
    (suits && workgroups.iter().all(|&count| count <= u16::MAX.into())).then(|| {
        let kernel =
            Kernel::compute(shader!("filters/gaussian_strips.wgsl"), workgroups.map(|count| count as u32))
                .constant("RADIUS", radius as i32)
                .constant("ROWS", STRIP_ROWS as i32)
                .constant("WORKGROUP", STRIP_WORKGROUP as u32);
        (0..=ONE_PASS_RADIUS).fold(kernel, |kernel, offset| {
            kernel.parameter(&format!("w{offset}"), weights.get(offset).copied().unwrap_or(0.0))
        })
    })
}

use crate::nodes::toolkit::{Border, Planes, separable};
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Finds blobs and ridges: the sum of the second derivatives of a Gaussian blur.
    ///
    /// The result is `f32`, per square pixel, and negative on a bright blob. The window reaches 4 sigma.
    /// The weights are SciPy's, shifted to sum to zero so that a flat image gives 0.
    ///
    /// ```
    /// let blobs = cineflow::LaplacianOfGaussian::new(3.0);
    /// ```
    #[step("laplacian-of-gaussian", example = "laplacian-of-gaussian:sigma=3")]
    pub struct LaplacianOfGaussian {
        /// The blur's standard deviation.
        sigma: f64 = 1.0 => unit("pixels").range(0.5, 75.0),
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

impl LaplacianOfGaussian {
    /// Filters at a scale of `sigma` pixels.
    pub fn new(sigma: f64) -> Self {
        Self::default().sigma(sigma)
    }
}

impl Process for LaplacianOfGaussian {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let (radius, variance) = ((4.0 * self.sigma).round() as usize, self.sigma.powi(2));
        let bell = separable::bell(self.sigma, radius);
        // The sampled bell's own variance, where the formula has sigma², makes the weights sum to zero.
        let sampled: f64 =
            (0..).zip(&bell).map(|(offset, height)| 2.0 * f64::from(offset * offset) * height).sum();
        let curve = |(offset, height): (i32, &f64)| {
            height * (f64::from(offset * offset) - sampled) / variance.powi(2)
        };
        let curvature: Vec<f64> = (0..).zip(&bell).map(curve).collect();
        let sum =
            Planes::filter(plan, image, separable::reach(radius, &spec), self.border, |plan, planes| {
                let along = |plan: &mut Plan, axis: usize| {
                    let mut halves = vec![&bell[..]; spec.axes()];
                    halves[axis] = &curvature;
                    separable::filter(plan, planes, &halves, DType::F32)
                };
                (1..spec.axes()).try_fold(along(plan, 0)?, |sum, axis| {
                    let term = along(plan, axis)?;
                    let add = Kernel::pixel(wgsl!("filters/add.wgsl")).bind("term", term).bind("sum", sum);
                    plan.temporary(sum.spec(), add)
                })
            })?;
        plan.send(ports.output, sum.viewed(sum.spec().with_new_values()))
    }
}

use crate::nodes::toolkit::Border;
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Kernel, Plan, Process, Result, VectorField, node};

node! {
    /// Removes stray vectors.
    ///
    /// Each vector is replaced by the one in the square around it whose distances to the others have the least
    /// sum, so no new vector is made. Cost grows with the fourth power of the size.
    ///
    /// ```
    /// let cleaned = cineflow::VectorMedian::new(5);
    /// ```
    #[step("vector-median", example = "block-matching:block=15,lag=2 vector-median:size=5")]
    pub struct VectorMedian {
        /// The square's width.
        size: u32 = 3 => odd().unit("vectors").range(1.0, 15.0),
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

impl VectorMedian {
    /// Filters over squares of `size` vectors a side, which is an odd number.
    pub fn new(size: u32) -> Self {
        Self::default().size(size)
    }
}

impl Process for VectorMedian {
    type Ports = FilterPorts<VectorField>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let kernel = self
            .border
            .apply(Kernel::threads(wgsl!("motion/vector_median.wgsl"), spec.pixels()))
            .count("SIZE", self.size as usize)
            .unrolled()
            .bind_stored("image", ports.input);
        plan.compute(ports.output, spec, kernel)
    }
}

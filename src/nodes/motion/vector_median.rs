use crate::gpu::Schedule;
use crate::kernel::grid;
use crate::nodes::toolkit::Border;
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, ImageSpec, Kernel, Plan, Process, Result, VectorField, node};

const MAX_SIZE: usize = 15;
/// The columns and rows of the vectors that one workgroup filters.
const TILE: [usize; 2] = [16, 4];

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
        size: u32 = 3 => odd().unit("vectors").range(1.0, MAX_SIZE as f64),
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

impl VectorMedian {
    /// Filters over squares of `size` vectors a side, which is an odd number.
    pub fn new(size: u32) -> Self {
        Self::default().size(size)
    }

    /// The kernel for many threads, which takes any size without compiling again.
    fn by_tiles(&self, spec: &ImageSpec) -> Kernel {
        let [width, height, depth] = spec.extent();
        let workgroups = grid(width.div_ceil(TILE[0]) * height.div_ceil(TILE[1]) * depth);
        Kernel::compute(wgsl!("motion/vector_median_tiles.wgsl"), workgroups)
            .unzeroed()
            .count("TILE_WIDTH", TILE[0])
            .count("TILE_HEIGHT", TILE[1])
            .count("MAX_SIZE", MAX_SIZE)
            .parameter("size", self.size as i32)
            .parameter("tiles_per_row", workgroups[0])
    }

    /// The kernel for few threads.
    fn by_vectors(&self, spec: &ImageSpec) -> Kernel {
        Kernel::threads(wgsl!("motion/vector_median.wgsl"), spec.pixels()).count("SIZE", self.size as usize)
    }
}

impl Process for VectorMedian {
    type Ports = FilterPorts<VectorField>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let kernel = match Schedule::current()? {
            Schedule::ManyThreads => self.by_tiles(&spec),
            Schedule::FewThreads => self.by_vectors(&spec),
        };
        let kernel = self.border.apply(kernel).unrolled().bind_stored("image", ports.input);
        plan.compute(ports.output, spec, kernel)
    }
}

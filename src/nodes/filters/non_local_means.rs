use crate::gpu::Schedule;
use crate::kernel::grid;
use crate::nodes::toolkit::{Border, Planes, Values, kernels};
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};
use std::f64::consts::LOG2_E;

/// The rows that a thread filters. In a tile they are one `vec4`.
const ROWS: usize = 4;
/// The columns of a tile, with its patches' margin. Each has a thread.
const LANES: usize = 64;

node! {
    /// Removes speckle by averaging the pixels whose surroundings look alike.
    ///
    /// Each pixel in the window counts by `exp(-SSD / (2 h²))`, where SSD sums the squared differences
    /// between its patch and the middle pixel's. For that, values run from 0 at black to 1 at white. It makes
    /// one pass. Cost grows with the window's area, and little with the patch.
    ///
    /// ```
    /// let despeckle = cineflow::NonLocalMeans::new(0.15).patch(3).window(11);
    /// ```
    #[step("non-local-means", example = "non-local-means:patch=3,window=11,h=0.15")]
    pub struct NonLocalMeans {
        /// How different two patches may be; more smooths more.
        h: f64 = 0.15 => range(1e-6, 1e9),
        /// The width of the patches that are compared.
        pub patch: u32 = 3 => odd().unit("pixels").range(1.0, 11.0),
        /// The width of the square that is searched.
        pub window: u32 = 11 => odd().unit("pixels").range(1.0, 63.0),
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

impl NonLocalMeans {
    /// Filters with the strength `h`.
    pub fn new(h: f64) -> Self {
        Self::default().h(h)
    }

    /// The kernel for many threads, which takes any window without compiling again.
    fn by_tiles(&self, planes: Planes) -> Kernel {
        let ([width, height, depth], patch) = (planes.image.spec().extent(), self.patch as usize / 2);
        let quads = (LANES - 2 * patch) / 4;
        let workgroups = grid(width.div_ceil(4 * quads) * height.div_ceil(ROWS) * depth);
        Kernel::compute(wgsl!("filters/non_local_means_tiles.wgsl"), workgroups)
            .unzeroed()
            .count("LANES", LANES)
            .count("QUADS", quads)
            .count("PATCH", patch)
            .parameter("search", self.window as i32 / 2)
            .parameter("tiles_per_row", workgroups[0])
    }

    /// The kernel for few threads.
    fn by_blocks(&self, planes: Planes) -> Kernel {
        let (patch, search) = (self.patch as usize / 2, self.window as usize / 2);
        let first = (patch + search).next_multiple_of(4) - (patch + search);
        planes
            .kernel(wgsl!("filters/non_local_means.wgsl"), Values::Floats, ROWS, first + 7 + 2 * patch)
            .count("PATCH", patch)
            .count("SEARCH", search)
            .count("FIRST", first)
            .parameter("zero", 0u32)
    }
}

impl Process for NonLocalMeans {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let scale = (0.5 * LOG2_E).sqrt() / (self.h * plan.range(ports.input)?.width());
        let reach = (self.patch / 2 + self.window / 2) as usize;
        let smooth = Planes::filter(plan, image, [reach, reach, 0], self.border, |plan, planes| {
            let kernel = match Schedule::current()? {
                Schedule::ManyThreads => self.by_tiles(planes),
                Schedule::FewThreads => self.by_blocks(planes),
            };
            planes.run(plan, kernels::with_falloff(kernel.parameter("scale", scale as f32))?, spec.dtype())
        })?;
        plan.send(ports.output, smooth)
    }
}

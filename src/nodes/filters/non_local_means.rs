use crate::nodes::toolkit::{Border, Planes, Values, kernels};
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Plan, Process, Result, node};
use std::f64::consts::LOG2_E;

/// The rows of a thread's block. Its pixels share their patches' differences; 8 is no faster.
const ROWS: usize = 4;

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
}

impl Process for NonLocalMeans {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let (patch, search) = (self.patch as usize / 2, self.window as usize / 2);
        let scale = (0.5 * LOG2_E).sqrt() / (self.h * plan.range(ports.input)?.width());
        let reach = patch + search;
        let first = reach.next_multiple_of(4) - reach;
        let smooth = Planes::filter(plan, image, [reach, reach, 0], self.border, |plan, planes| {
            let kernel = planes
                .kernel(wgsl!("filters/non_local_means.wgsl"), Values::Floats, ROWS, first + 7 + 2 * patch)
                .count("PATCH", patch)
                .count("SEARCH", search)
                .count("FIRST", first)
                .parameter("scale", scale as f32)
                .parameter("zero", 0u32);
            planes.run(plan, kernels::with_falloff(kernel)?, spec.dtype())
        })?;
        plan.send(ports.output, smooth)
    }
}

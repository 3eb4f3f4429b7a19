use super::median_network;
use crate::gpu::Schedule;
use crate::nodes::toolkit::{Border, Planes, Values, also_for_labels, checks, window};
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Plan, Process, Result, node};

/// Larger networks take the driver seconds to compile, and outgrow a GPU's registers.
const MAX_NETWORK_SIZE: usize = 9;
/// On a software driver, the rows of a strip share their loads. A GPU has a thread for each quad instead.
const STRIP_ROWS: usize = 16;

node! {
    /// Replaces each pixel with the median of the square around it.
    ///
    /// Values are exact. It removes speckle and keeps edges. Sizes up to 9 are much the fastest.
    ///
    /// ```
    /// let despeckle = cineflow::Median::new(5);
    /// ```
    #[step("median", example = "median:size=5")]
    pub struct Median {
        /// The square's width.
        size: u32 = 3 => odd().unit("pixels").range(1.0, 63.0),
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

also_for_labels!(Median);

impl Median {
    /// Takes medians of squares of `size` pixels a side, which is an odd number.
    pub fn new(size: u32) -> Self {
        Self::default().size(size)
    }
}

impl Process for Median {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let image = checks::narrowed(plan, ports.input)?;
        let spec = image.spec();
        let (size, radius) = (self.size as usize, self.size as usize / 2);
        let median = Planes::filter(plan, image, [radius, radius, 0], self.border, |plan, planes| {
            let kernel = if size <= MAX_NETWORK_SIZE {
                let wgsl =
                    wgsl!("filters/median_network.wgsl").with_module("network", median_network::wgsl(size));
                let rows = Schedule::current()?.choose(1, STRIP_ROWS);
                planes.kernel(wgsl, Values::Ranks, rows, 8 * radius.div_ceil(4) + 4).count("RADIUS", radius)
            } else {
                window::kernel(
                    planes,
                    wgsl!("filters/median_bits.wgsl"),
                    Values::Ranks,
                    [size, size, 1],
                    |_| 1.0,
                )?
                .parameter("below", (size * size / 2) as u32)
            };
            planes.run(plan, kernel, spec.dtype())
        })?;
        let median = plan.converted(median, plan.spec(ports.input)?.dtype())?;
        plan.send(ports.output, median)
    }
}

use super::metric::Metric;
use crate::frame::Reindex;
use crate::gpu::Schedule;
use crate::graph::Temporary;
use crate::kernel::grid;
use crate::nodes::toolkit::checks;
use crate::nodes::wgsl;
use crate::{
    DType, Description, FilterPorts, Image, ImageSpec, Kernel, Plan, Process, Result, VectorField, Wgsl, node,
};

/// The most shifts along x that share one loading of a row.
const MAX_SPAN: usize = 13;
/// The shifts that a workgroup tries at once. The usual window has 121. No block may have more rows.
const SEARCH_LANES: usize = 128;
/// The threads that refine one block's shift. With more, adding up their sums would be most of the work.
const REFINING_LANES: usize = 32;

node! {
    /// Finds how the tissue has moved since an earlier frame.
    ///
    /// The block around every `step`th pixel of one channel is sought in the earlier frame. A vector is the
    /// motion from there to here, in the input's pixels, refined between pixels by cubic interpolation. The field
    /// has one pixel for each block, and lies over the image in space. The first frame stands in for those
    /// before it, so its own field is zero. Cost grows with `(block × window / step)²`.
    ///
    /// ```
    /// use cineflow::{BlockMatching, Metric};
    ///
    /// let motion = BlockMatching::new(Metric::Ncc).block(15).window(11).step(4);
    /// ```
    #[step("block-matching", example = "block-matching:block=15,lag=2")]
    pub struct BlockMatching {
        /// How blocks are compared.
        metric: Metric = Metric::Ncc,
        /// The blocks' width.
        pub block: u32 = 11 => odd().unit("pixels").range(3.0, 41.0),
        /// The width of the square of shifts that are tried.
        pub window: u32 = 11 => odd().unit("pixels").range(3.0, 65.0),
        /// The distance between blocks.
        pub step: u32 = 8 => unit("pixels").range(1.0, 256.0),
        /// How far back the earlier frame is.
        pub lag: u32 = 1 => unit("frames").range(1.0, 256.0),
        /// A block whose mean is under this does not move. Nor does a flat one.
        pub min: f64,
        /// Also seek the earlier frame's blocks in this one, and take the mean of both motions.
        pub both_ways: bool = false,
        /// Make the vectors point from here to the earlier frame, as FAST's do.
        pub backward: bool = false,
        /// The first column of the region that moves; outside it, vectors are 0.
        pub x: u32 = 0,
        /// The region's first row.
        pub y: u32 = 0,
        /// The region's columns; else all the rest.
        pub width: u32,
        /// The region's rows; else all the rest.
        pub height: u32,
    }
}

impl BlockMatching {
    /// Compares blocks by `metric`.
    pub fn new(metric: Metric) -> Self {
        Self::default().metric(metric)
    }

    fn least_mean(&self) -> f32 {
        self.min.map_or(f32::MIN, |min| min as f32)
    }

    /// The motion from `earlier` to `image`, with a thread for each block.
    fn by_threads(
        &self,
        plan: &mut Plan,
        field: ImageSpec,
        image: Temporary,
        earlier: Temporary,
    ) -> Result<Temporary> {
        let (block, window) = (self.block as usize, self.window as usize);
        let span = window.div_ceil(window.div_ceil(MAX_SPAN));
        let kernel = self
            .metric
            .kernel(|wgsl| Kernel::threads(wgsl, field.pixels()), wgsl!("motion/block_matching.wgsl"))
            .count("BLOCK", block)
            .count("REACH", window / 2)
            .count("SPAN", span)
            .count("STEP", self.step as usize)
            .count("OWN_QUADS", (block + 3).div_ceil(4))
            .count("OTHER_QUADS", (block + span.max(4) + 2).div_ceil(4))
            .parameter("min", self.least_mean())
            .unrolled();
        plan.temporary(field, kernel.bind("image", image).bind("earlier", earlier))
    }

    /// The same with a workgroup for each block. Its kernels take any block and window without compiling again.
    fn by_workgroups(
        &self,
        plan: &mut Plan,
        field: ImageSpec,
        image: Temporary,
        earlier: Temporary,
    ) -> Result<Temporary> {
        let workgroups = grid(field.pixels());
        let for_each_block = |wgsl: Wgsl, lanes: usize| {
            self.metric
                .kernel(|wgsl| Kernel::compute(wgsl, workgroups).unzeroed(), wgsl)
                .count("LANES", lanes)
                .parameter("blocks_per_row", workgroups[0])
                .parameter("block", self.block as i32)
                .parameter("step", self.step as i32)
                .unrolled()
                .bind_stored("image", image)
                .bind_stored("earlier", earlier)
        };
        let search = for_each_block(wgsl!("motion/block_search.wgsl"), SEARCH_LANES)
            .parameter("window", self.window as i32)
            .parameter("min", self.least_mean());
        let found = plan.temporary(field.with_dtype(DType::I32).with_channels(3), search)?;
        let refine = for_each_block(wgsl!("motion/block_refinement.wgsl"), REFINING_LANES);
        plan.temporary(field, refine.bind_stored("found", found))
    }
}

impl Process for BlockMatching {
    type Ports = FilterPorts<Image, VectorField>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        checks::flat(plan, ports.input)?;
        let (spec, step) = (plan.spec(ports.input)?, self.step as usize);
        checks::region([self.x, self.y, 0], [self.width, self.height, None], &spec)?;
        let (first, apart) = (((step - 1) / 2) as f64, step as f64);
        let field = ImageSpec::new(spec.width().div_ceil(step), spec.height().div_ceil(step), DType::F32)
            .with_channels(2)
            .with_geometry(spec.geometry().regridded([first, first, 0.0], [apart, apart, 1.0]));
        let schedule = Schedule::current()?;
        let mut image = plan.image(ports.input)?;
        if schedule == Schedule::FewThreads && !spec.width().is_multiple_of(4) {
            // The kernel loads whole quads.
            let widened = Kernel::reindex(&Reindex::permuting(&spec, [0, 1, 2]), image);
            image =
                plan.temporary(spec.with_size(spec.width().next_multiple_of(4), spec.height()), widened)?;
        }
        let earlier = plan.earlier(image, self.lag as usize)?;
        let mut seek = |image, earlier| match schedule {
            Schedule::ManyThreads => self.by_workgroups(plan, field, image, earlier),
            Schedule::FewThreads => self.by_threads(plan, field, image, earlier),
        };
        let forward = seek(image, earlier)?;
        if !(self.both_ways || self.backward || self.x + self.y > 0 || self.width.or(self.height).is_some()) {
            return plan.send(ports.output, forward);
        }
        let backward = if self.both_ways { seek(earlier, image)? } else { forward };
        let kernel = Kernel::pixel(wgsl!("motion/both_ways.wgsl"))
            .flag("BOTH_WAYS", self.both_ways)
            .parameter("step", self.step)
            .parameter("sign", if self.backward { -1f32 } else { 1.0 })
            .parameters("first", [self.x, self.y])
            .parameters("size", [self.width, self.height].map(|length| length.unwrap_or(u32::MAX / 2)));
        plan.compute(ports.output, field, kernel.bind("forward", forward).bind("backward", backward))
    }
}

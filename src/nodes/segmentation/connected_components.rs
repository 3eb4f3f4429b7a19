use super::forest;
use crate::array as np;
use crate::nodes::toolkit::checks;
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, ImageSpec, Kernel, Labels, Plan, Process, Result, node};

node! {
    /// Gives each connected region a label of its own.
    ///
    /// Neighbors with the same label are connected, in a volume also between slices. The new labels are `u32`,
    /// and count from 1 in the order of each region's first pixel, as in scikit-image. 0 stays the background.
    ///
    /// ```
    /// let regions = cineflow::ConnectedComponents::default().diagonal(false);
    /// ```
    #[step("connected-components", example = "median:size=7 threshold:min=140 connected-components")]
    pub struct ConnectedComponents {
        /// Pixels that touch only at a corner or, in a volume, an edge are connected too.
        pub diagonal: bool = true,
    }
}

impl Process for ConnectedComponents {
    type Ports = FilterPorts<Labels>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::narrow(plan, ports.input)?;
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let parents = forest::parents(plan, image, self.diagonal)?;
        let chunk = forest::chunk()?;
        let per_chunk = ImageSpec::new(spec.pixels().div_ceil(chunk), 1, DType::U32);
        let marking =
            forest::kernel(wgsl!("segmentation/mark_roots.wgsl"), &spec)?.unrolled().bind("parents", parents);
        let roots = plan.temporary(per_chunk, marking)?;
        let counting = Kernel::pixel(wgsl!("segmentation/count_roots.wgsl")).bind("roots", roots);
        let counts = plan.temporary(per_chunk.with_dtype(DType::I32), counting)?;
        let totals = plan.temporary_array(per_chunk, np::cumsum(plan.array_of(counts), 1))?;
        let numbering = forest::finding(wgsl!("segmentation/number_regions.wgsl"), parents)
            .constant("CHUNK", chunk as u32);
        plan.compute(
            ports.output,
            spec.with_dtype(DType::U32),
            numbering.bind("roots", roots).bind_stored("totals", totals),
        )
    }
}

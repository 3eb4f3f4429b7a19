use crate::frame::Reindex;
use crate::nodes::toolkit::{Axis, also_for_labels, checks};
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Takes one 2D slice out of a volume.
    ///
    /// The other two axes become x and y, in order. Values are exact, and each pixel keeps its place in space.
    ///
    /// ```
    /// let tenth_row = cineflow::Slice::new(cineflow::Axis::Y).index(9);
    /// ```
    #[step("slice", example = "slice:axis=y")]
    pub struct Slice {
        /// The axis that it cuts across.
        axis: Axis = Axis::Z,
        /// Where it cuts; else in the middle.
        pub index: u32,
    }
}

also_for_labels!(Slice);

impl Slice {
    /// Takes the middle slice across `axis`.
    pub fn new(axis: Axis) -> Self {
        Self::default().axis(axis)
    }
}

impl Process for Slice {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (spec, axis) = (plan.spec(ports.input)?, self.axis as usize);
        if spec.depth().is_none() {
            return Err(plan.mismatch(ports.input, "a volume"));
        }
        let length = spec.extent()[axis];
        let index = self
            .index
            .map_or(Ok(length / 2), |index| checks::within("index", index, 0..=length - 1, &spec))?;
        let slice = Reindex::permuting(&spec, [[1, 2, 0], [0, 2, 1], [0, 1, 2]][axis]).sliced(index);
        plan.compute(ports.output, slice.spec(&spec).with_depth(None), Kernel::reindex(&slice, ports.input))
    }
}

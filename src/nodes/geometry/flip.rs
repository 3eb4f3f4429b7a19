use crate::nodes::toolkit::{Axis, also_for_labels};
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Mirrors along one axis.
    ///
    /// Values are exact. Spacing, origin and direction are kept, so the content is mirrored in space too.
    ///
    /// ```
    /// let left_to_right = cineflow::Flip::x();
    /// let upside_down_mask = cineflow::Flip::y().labels();
    /// ```
    #[step("flip", example = "flip:axis=y")]
    pub struct Flip {
        /// x swaps left and right.
        axis: Axis = Axis::X,
    }
}

also_for_labels!(Flip);

impl Flip {
    /// Swaps left and right.
    pub fn x() -> Self {
        Self::default().axis(Axis::X)
    }

    /// Swaps top and bottom.
    pub fn y() -> Self {
        Self::default().axis(Axis::Y)
    }

    /// Reverses a volume's slices.
    pub fn z() -> Self {
        Self::default().axis(Axis::Z)
    }
}

impl Process for Flip {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        plan.keep_quantity(ports.input)?;
        let kernel =
            Kernel::remap(wgsl!("geometry/flip.wgsl")).count("AXIS", self.axis.of(plan, ports.input)?);
        plan.compute(ports.output, plan.spec(ports.input)?, kernel.bind("image", ports.input))
    }
}

use super::warp;
use crate::frame::Reindex;
use crate::nodes::toolkit::{Axis, also_for_labels};
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Mirrors along one axis.
    ///
    /// Values are exact. The picture is mirrored on the screen, while each pixel keeps its place in space.
    ///
    /// ```
    /// let left_to_right = cineflow::Flip::x();
    /// let upside_down_mask = cineflow::Flip::y().labels();
    /// ```
    #[step("flip", example = "flip:axis=y")]
    pub struct Flip {
        /// x swaps left and right.
        axis: Axis = Axis::X,
        /// Keep each pixel's place in space; else the content moves there too.
        pub keep_place: bool = true,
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
        let (spec, axis) = (plan.spec(ports.input)?, self.axis.of(plan, ports.input)?);
        let mut mirror = Reindex::permuting(&spec, [0, 1, 2]);
        (mirror.first[axis], mirror.is_reversed[axis]) = (spec.extent()[axis] - 1, true);
        let output = warp::turned(&spec, spec.extent(), mirror.map().rows(), self.keep_place, [0.0; 3]);
        let kernel = Kernel::remap(wgsl!("geometry/flip.wgsl")).count("AXIS", axis);
        plan.compute(ports.output, output, kernel.bind("image", ports.input))
    }
}

use super::warp;
use crate::nodes::toolkit::{Axis, Border, also_for_labels};
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Adds a margin.
    ///
    /// Values are exact, and each pixel keeps its place in space. `border=0` gives a margin of zeros.
    ///
    /// ```
    /// use cineflow::{Border, Pad};
    ///
    /// let framed = Pad::new(8).top(0).border(Border::Constant(0.0));
    /// ```
    #[step("pad", example = "pad:size=60,border=mirror")]
    pub struct Pad {
        /// The margin on each of the four sides that has none of its own.
        size: u32 = 0 => unit("pixels").range(0.0, 65535.0),
        /// Columns before the first.
        pub left: u32 => unit("pixels").range(0.0, 65535.0),
        /// Columns after the last.
        pub right: u32 => unit("pixels").range(0.0, 65535.0),
        /// Rows before the first.
        pub top: u32 => unit("pixels").range(0.0, 65535.0),
        /// Rows after the last.
        pub bottom: u32 => unit("pixels").range(0.0, 65535.0),
        /// Slices before a volume's first.
        pub front: u32 = 0 => unit("pixels").range(0.0, 65535.0),
        /// Slices after a volume's last.
        pub back: u32 = 0 => unit("pixels").range(0.0, 65535.0),
        /// What fills the margin.
        pub border: Border = Border::Repeat,
    }
}

also_for_labels!(Pad);

impl Pad {
    /// Adds a margin of `size` pixels on every side.
    pub fn new(size: u32) -> Self {
        Self::default().size(size)
    }
}

impl Process for Pad {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        if self.front + self.back > 0 {
            Axis::Z.of(plan, ports.input)?;
        }
        let [left, right, top, bottom] =
            [self.left, self.right, self.top, self.bottom].map(|side| side.unwrap_or(self.size));
        let (before, after) = ([left, top, self.front], [right, bottom, self.back]);
        let extent = std::array::from_fn(|axis| spec.extent()[axis] + (before[axis] + after[axis]) as usize);
        let geometry = spec.geometry().regridded(before.map(|margin| -f64::from(margin)), [1.0; 3]);
        let kernel = warp::picking(plan, ports.input, wgsl!("geometry/pad.wgsl"), self.border)?;
        plan.compute(
            ports.output,
            spec.with_extent(extent).with_geometry(geometry),
            kernel.parameters("before", before),
        )
    }
}

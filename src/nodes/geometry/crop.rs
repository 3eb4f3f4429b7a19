use crate::frame::Reindex;
use crate::nodes::toolkit::{also_for_labels, checks};
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Cuts out a rectangle, or a box of a volume.
    ///
    /// Values are exact, and each pixel keeps its place in space. It must lie within the image.
    ///
    /// ```
    /// let septum = cineflow::Crop::new(120, 60, 64, 128);
    /// ```
    #[step("crop", example = "crop:x=110,y=50,width=180,height=150")]
    pub struct Crop {
        /// The first column.
        x: u32 = 0,
        /// The first row.
        y: u32 = 0,
        /// How many columns; else all that are left.
        width: u32,
        /// How many rows; else all that are left.
        height: u32,
        /// The first slice.
        pub z: u32 = 0,
        /// How many slices; else all that are left.
        pub depth: u32,
    }
}

also_for_labels!(Crop);

impl Crop {
    /// Keeps the rectangle whose top left pixel is at `x`, `y`.
    pub fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self::default().x(x).y(y).width(width).height(height)
    }
}

impl Process for Crop {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (spec, first) = (plan.spec(ports.input)?, [self.x, self.y, self.z]);
        let extent = checks::region(first, [self.width, self.height, self.depth], &spec)?;
        let part = Reindex {
            first: first.map(|index| index as usize),
            extent,
            ..Reindex::permuting(&spec, [0, 1, 2])
        };
        plan.compute(ports.output, part.spec(&spec), Kernel::reindex(&part, ports.input))
    }
}

use crate::frame::Tiling;
use crate::nodes::toolkit::{Axis, Border, also_for_labels};
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Kernel, Labels, Plan, Process, Result, node};

node! {
    /// Cuts each frame into pieces of one size, which may overlap.
    ///
    /// The steps after it work on one piece at a time, until `stitch` puts them together. A piece has a margin
    /// of `overlap` times its size on every side, and what lies within the margins covers the frame once. So the
    /// first piece starts before the frame, and the last may end after it. Pieces come row by row, and a volume
    /// is cut slice by slice unless they have a `depth`. Values are exact, and each piece keeps its place in space.
    ///
    /// ```
    /// use cineflow::{Gaussian, Node, Patches, Stitch};
    ///
    /// let in_pieces = Patches::new(128).overlap(0.125).then(Gaussian::new(2.0)).then(Stitch::default());
    /// let cubes = Patches::new(64).depth(64);
    /// ```
    #[step("patches", example = "patches:size=256,overlap=0.125,border=mirror")]
    pub struct Patches {
        /// The width and the height, where they are not given.
        size: u32 = 256 => unit("pixels").range(1.0, 65536.0),
        /// The share of a piece's size that each of its margins takes.
        pub overlap: f64 = 0.0 => range(0.0, 0.49),
        /// A piece's width.
        pub width: u32 => unit("pixels").range(1.0, 65536.0),
        /// A piece's height.
        pub height: u32 => unit("pixels").range(1.0, 65536.0),
        /// The depth of a volume's pieces; else they are 2D.
        pub depth: u32 => unit("pixels").range(1.0, 65536.0),
        /// What a piece holds beyond the frame's edge.
        pub border: Border = Border::Repeat,
        /// The border of a frame with several channels; else the same.
        pub color_border: Border,
    }
}

also_for_labels!(Patches);

impl Patches {
    /// Cuts square pieces with this side.
    pub fn new(size: u32) -> Self {
        Self::default().size(size)
    }
}

impl Process for Patches {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description().cuts_pieces()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let whole = plan.spec(ports.input)?;
        if self.depth.is_some_and(|depth| depth > 1) {
            Axis::Z.of(plan, ports.input)?;
        }
        // A later node would otherwise take its range from the first piece alone.
        if !plan.carries::<Labels>(ports.input) {
            plan.range(ports.input)?;
        }
        let size = [self.width, self.height].map(|side| side.unwrap_or(self.size) as usize);
        let depth = self.depth.map(|depth| depth as usize);
        // FAST rounds this product in f32, which decides where it is a half.
        let margins = [size[0], size[1], depth.unwrap_or(1)]
            .map(|side| (self.overlap as f32 * side as f32).round() as usize);
        let tiling = Tiling::new(&whole, size, depth, margins)?;
        let border = self.color_border.filter(|_| whole.channels() > 1).unwrap_or(self.border);
        let as_words = |lengths: [usize; 3]| lengths.map(|length| length as u32);
        let kernel = border
            .apply(Kernel::pixel(wgsl!("patches/cut.wgsl").with_module("grid", wgsl!("patches/grid.wgsl"))))
            .parameters("count", as_words(tiling.counts()))
            .parameters("stride", as_words(tiling.strides()))
            .parameters("margin", as_words(margins))
            .bind("number", plan.piece_number())
            .bind("image", ports.input);
        let piece = plan.cut(ports.input, tiling)?;
        plan.compute(ports.output, piece, kernel)
    }
}

use super::tone_curves;
use crate::nodes::toolkit::{Border, histogram};
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Equalizes each part of the image, with a limit on the contrast (CLAHE).
    ///
    /// Each tile's histogram is cut at `limit` times its mean height, and the excess is shared out. A pixel
    /// blends the curves of the four nearest tiles. Types and colors are treated as by `equalize`. With
    /// `border=mirror` a u8 result is within one level of OpenCV's, unless just one side is a multiple of
    /// `tiles`.
    ///
    /// ```
    /// let local_contrast = cineflow::Clahe::new(3.0).tiles(8);
    /// ```
    #[step("clahe", example = "clahe:limit=3")]
    pub struct Clahe {
        /// About the most that contrast is multiplied by.
        limit: f64 = 2.0 => range(1.0, 256.0),
        /// How many tiles there are along each side.
        pub tiles: u32 = 8 => range(1.0, 64.0),
        /// What fills the last tiles beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

impl Clahe {
    /// Equalizes with this limit.
    pub fn new(limit: f64) -> Self {
        Self::default().limit(limit)
    }
}

impl Process for Clahe {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let tiles = [self.tiles as usize; 2];
        let [width, height] = histogram::tile_size(&spec, tiles);
        let most = (self.limit * (width * height) as f64 / histogram::BINS as f64).max(1.0) as u32;
        if self.border.is_constant() && spec.dtype() != DType::U8 {
            return Err(
                plan.mismatch(ports.input, "u8 to fill its border with a number (or choose `border=repeat`)")
            );
        }
        let even = tone_curves::apply(plan, ports.input, Some(tiles), |plan, levels| {
            let counts = histogram::of_tiles(plan, levels, tiles, self.border)?;
            let kernel = histogram::scanning(wgsl!("intensity/clahe.wgsl"), counts)?.parameter("most", most);
            plan.temporary(counts.spec().with_dtype(DType::F32), kernel)
        })?;
        plan.send(ports.output, even)
    }
}

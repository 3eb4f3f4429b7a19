use super::forest;
use crate::nodes::toolkit::bounds;
use crate::nodes::toolkit::checks;
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, ImageSpec, Kernel, Labels, Plan, Process, Result, node};

node! {
    /// Labels the region around a seed whose values are like the seed's.
    ///
    /// A pixel of one channel gets 1 if it is within every bound that is given, and is connected to the seed by
    /// such pixels. With no bound it must equal the seed, as in scikit-image's `flood`. It grows anew in each
    /// frame; if the seed itself is out of bounds, the frame gets no label.
    ///
    /// ```
    /// let ventricle = cineflow::RegionGrowing::new(170, 120).max(60.0);
    /// ```
    #[step("region-growing", example = "median:size=7 region-growing:x=212,y=120,tolerance=45")]
    pub struct RegionGrowing {
        /// The seed's column; else the middle one.
        x: u32,
        /// The seed's row; else the middle one.
        y: u32,
        /// The seed's slice; else the middle one.
        pub z: u32,
        /// How far a value may be from the seed's.
        pub tolerance: f64 => range(0.0, 1e30),
        /// The least value.
        pub min: f64,
        /// The greatest value.
        pub max: f64,
        /// Pixels that touch only at a corner or, in a volume, an edge are connected too.
        pub diagonal: bool = true,
    }
}

impl RegionGrowing {
    /// Grows from the seed at this column and row.
    pub fn new(x: u32, y: u32) -> Self {
        Self::default().x(x).y(y)
    }
}

impl Process for RegionGrowing {
    type Ports = FilterPorts<Image, Labels>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        let image = checks::narrowed(plan, ports.input)?;
        let spec = image.spec();
        let [x, y, z] = checks::pixel([self.x, self.y, self.z], &spec)?;
        let seed = ((z * spec.height() + y) * spec.width() + x) as u32;
        let tolerance = self.tolerance.unwrap_or(if self.min.or(self.max).is_some() { -1.0 } else { 0.0 });
        let alike = Kernel::pixel(wgsl!("segmentation/like_seed.wgsl"))
            .parameter("seed", seed)
            .parameter("tolerance", tolerance as f32)
            .flag("IS_FLOAT", spec.dtype().is_float())
            .bind("value", image);
        let labels = spec.with_dtype(DType::U8);
        let alike = plan.temporary(labels, bounds::pass(alike, self.min, self.max, spec.dtype())?)?;
        let parents = forest::parents(plan, alike, self.diagonal)?;
        let of_seed = forest::finding(wgsl!("segmentation/seed_root.wgsl"), parents).parameter("seed", seed);
        let of_seed = plan.temporary(ImageSpec::new(1, 1, DType::U32), of_seed)?;
        let kernel =
            forest::finding(wgsl!("segmentation/seed_region.wgsl"), parents).bind("of_seed", of_seed);
        plan.compute(ports.output, labels, kernel)
    }
}

use super::inside::{self, Inside};
use super::marching;
use super::placing::Placing;
use super::shades::Shades;
use crate::graph::Temporary;
use crate::nodes::toolkit::{bounds, checks, moments};
use crate::nodes::wgsl;
use crate::{
    DType, Description, Error, FilterPorts, Image, ImageOrLabels, ImageSpec, Kernel, Labels, Mesh, Plan,
    Process, Result, node,
};

const GIVEN_LEVEL: &str = "fn pixel() -> f32 { return params.level; }";
/// The fourth and fifth values of a summary are the least and the greatest.
const MIDDLE_LEVEL: &str = "fn pixel() -> f32 { return 0.5 * load_summary(3u) + 0.5 * load_summary(4u); }";

node! {
    /// Finds the surface of a volume at a level, or that of its labels, as a mesh of triangles.
    ///
    /// The mesh encloses the voxels that are above the level; NaN is outside. Its vertices lie where the values meet
    /// the level, by marching cubes. For labels they lie halfway between voxels, and labels that touch become one
    /// body. The mesh is watertight and faces outward. It is in millimetres, in the volume's space, or in voxels if
    /// the volume has no spacing. Write it to `.stl` or `.ply`, or its area and volume to a table.
    ///
    /// ```
    /// let skin = cineflow::Surface::at(40.0);
    /// let second_organ = cineflow::Surface::new().label(2);
    /// ```
    #[step("surface", example = "gaussian:2 surface:level=120")]
    pub struct Surface {
        /// The value at the surface. Without it, that is halfway between each volume's least and greatest value.
        pub level: f64,
        /// The one value that is inside. Without it, labels are inside unless they are 0.
        pub label: u32,
        /// Caps an object that touches the volume's edge, half a voxel past its last voxels. An open mesh has no volume.
        pub closed: bool = true,
        /// Refuses a surface that would have more triangles than about this. Each takes 18 bytes.
        pub max_triangles: u32 = 20_000_000 => range(1.0, 1e9),
    }
}

impl Surface {
    /// Finds the surface of all labels, or of other values the one halfway between their extremes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Finds the surface around the values that are above `level`.
    pub fn at(level: f64) -> Self {
        Self::new().level(level)
    }

    /// Plans the bits of the voxels that have the label, or any label.
    fn of_labels(&self, plan: &mut Plan, mut volume: Temporary) -> Result<Temporary> {
        let mut value = Some(self.label.map_or(0.0, f64::from));
        // No plain kernel compares 64 bits, so an exact one makes a mask first.
        if volume.spec().dtype().size() == 8 {
            let equal =
                Kernel::exact(wgsl!("segmentation/threshold_exact.wgsl"), &["value"]).bind("value", volume);
            let equal = bounds::pass(equal, value, value, volume.spec().dtype())?;
            (volume, value) = (plan.temporary(volume.spec().with_dtype(DType::U8), equal)?, Some(1.0));
        }
        let (spec, kernel) = inside::packing(&volume.spec(), wgsl!("surfaces/is_label.wgsl"));
        let kernel = kernel.flag("IS_INVERTED", self.label.is_none()).bind("volume", volume);
        plan.temporary(spec, bounds::pass(kernel, value, value, volume.spec().dtype())?)
    }

    /// Plans the bits of the voxels that are above the level, the values, and the level.
    fn of_values(&self, plan: &mut Plan, volume: Temporary) -> Result<[Temporary; 3]> {
        let volume =
            if volume.spec().dtype().is_wide() { plan.converted(volume, DType::F32)? } else { volume };
        let level = match self.level {
            Some(level) => {
                Kernel::pixel(GIVEN_LEVEL).parameter("level", (level as f32).clamp(f32::MIN, f32::MAX))
            }
            None => Kernel::pixel(MIDDLE_LEVEL).bind("summary", moments::of_frame(plan, volume)?),
        };
        let level = plan.temporary(ImageSpec::new(1, 1, DType::F32), level)?;
        let (spec, kernel) = inside::packing(&volume.spec(), wgsl!("surfaces/above_level.wgsl"));
        Ok([plan.temporary(spec, kernel.bind("volume", volume).bind_stored("level", level))?, volume, level])
    }
}

impl Process for Surface {
    type Ports = FilterPorts<ImageOrLabels, Mesh>;

    fn describe(&self) -> Description<Self> {
        Self::description().reports_places()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let volume = plan.image(ports.input)?;
        if volume.spec().depth().is_none() {
            let needed = "a volume (put `reconstruct` before it, or stack the frames with `--volume`)";
            return Err(plan.mismatch(ports.input, needed));
        }
        checks::one_channel(plan, ports.input)?;
        let images = match (self.level, self.label) {
            (Some(_), Some(_)) => {
                return Err(Error::invalid("it has both `level` and `label`; give one of them"));
            }
            (None, label) if label.is_some() || plan.carries::<Labels>(ports.input) => {
                vec![self.of_labels(plan, volume)?]
            }
            _ => self.of_values(plan, volume)?.into(),
        };
        let (extent, placing) = (volume.spec().extent(), Placing::new(&volume.spec()));
        let (border, max_triangles) = (usize::from(self.closed), self.max_triangles);
        plan.read_back(ports.output, &images, move |images: &[Image]| {
            let packed = images[0].read()?;
            let inside = Inside { packed: &packed, extent, border };
            let [_, values, level] = images else {
                return marching::surface(&inside, None, &placing, max_triangles);
            };
            let (bytes, level) = (values.array().read_bytes()?, level.read::<f32>()?[0]);
            let shades = Shades { bytes: &bytes, dtype: values.spec().dtype(), extent, level };
            marching::surface(&inside, Some(&shades), &placing, max_triangles)
        })
    }
}

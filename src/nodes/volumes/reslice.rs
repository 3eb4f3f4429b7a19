use super::space::{Placed, direction_of, turned_by};
use crate::frame::{Orientation, PixelMap};
use crate::graph::ParameterType;
use crate::nodes::geometry::warp::{self, Interpolation};
use crate::nodes::toolkit::checks;
use crate::nodes::toolkit::vectors::{Vector, cross, dot, length, minus, plus, scaled, unit};
use crate::nodes::toolkit::{Border, also_for_labels};
use crate::{Description, Error, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Cuts a 2D image out of a volume, along any plane.
    ///
    /// Points and directions are in the volume's space, in millimetres; without a spacing, lengths count voxels.
    /// Each pixel keeps its place in space. You look along the normal, so the columns run along `normal × right`.
    /// A `width` or `height` is centered on the point. Without them the picture spans the whole volume, so it
    /// keeps its size while the point moves.
    ///
    /// ```
    /// let from_the_front = cineflow::Reslice::new([0.0, 1.0, 0.0]).point([-30.0, 190.0, 55.0]);
    /// ```
    #[step("reslice", example = "reslice:normal=0,1,1")]
    pub struct Reslice {
        /// The direction across the plane; else that across the volume's slices.
        normal: [f64; 3],
        /// A point of the plane; else the volume's middle.
        pub point: [f64; 3] => unit("mm"),
        /// The direction of the rows, as near as the plane allows; else x, or y if the normal is nearest to x.
        pub right: [f64; 3],
        /// The distance between pixels; else the least between voxels.
        pub spacing: f64 => unit("mm").range(0.0001, 1000.0),
        /// The result's width.
        pub width: u32 => unit("pixels").range(1.0, 65536.0),
        /// The result's height.
        pub height: u32 => unit("pixels").range(1.0, 65536.0),
        /// How values between voxels are found.
        pub interpolation: Interpolation = Interpolation::Linear => choices(["nearest", "linear", "cubic"]),
        /// What lies beyond the volume.
        pub border: Border = Border::Constant(0.0),
    }
    private {
        has_told_of_miss: bool,
    }
}

also_for_labels!(Reslice);

/// A share of a voxel that is only the rounding of a header or of this arithmetic.
const ROUNDING: f64 = 1e-6;

impl Reslice {
    /// Cuts through the volume's middle, across this direction.
    pub fn new(normal: [f64; 3]) -> Self {
        Self::default().normal(normal)
    }

    /// The unit vectors along the rows, down the columns and across the plane.
    fn axes(&self, volume: &Placed) -> Result<[Vector; 3]> {
        let [along_rows, down_columns, _] = volume.steps();
        let normal = direction_of("normal", self.normal.unwrap_or(cross(along_rows, down_columns)))?;
        let [x, y, z] = normal.map(f64::abs);
        let wanted = match (self.right, self.normal) {
            (Some(right), _) => right,
            (None, None) => along_rows,
            (None, Some(_)) if x > y.max(z) => [0.0, 1.0, 0.0],
            (None, Some(_)) => [1.0, 0.0, 0.0],
        };
        let down = cross(normal, direction_of("right", wanted)?);
        let down = unit(down).filter(|_| length(down) > ROUNDING).ok_or_else(|| {
            Error::parameter("right", wanted.to_value(), "a direction that does not run along `normal`")
        })?;
        Ok([cross(down, normal), down, normal])
    }
}

impl Process for Reslice {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        checks::volume(plan, ports.input)?;
        let volume = Placed::new(&spec);
        let (to_voxels, axes) = (volume.to_voxels()?, self.axes(&volume)?);
        let (point, spacing) =
            (self.point.unwrap_or(volume.middle()), self.spacing.unwrap_or(volume.finest()));
        let to_middle = minus(volume.middle(), point);
        let misses = dot(to_middle, axes[2]).abs() > volume.span(axes[2]) / 2.0 + volume.finest();
        if misses && !std::mem::replace(&mut self.has_told_of_miss, true) {
            let middle = volume.middle().map(|part| (part * 100.0).round() / 100.0).to_value();
            plan.notice(&format!("the plane of `reslice` misses the volume, whose middle is at {middle}"));
        }

        let (mut first, mut extent) = (point, [1; 3]);
        for (axis, given) in [self.width, self.height].into_iter().enumerate() {
            let spanning = (volume.span(axes[axis]) / spacing * (1.0 - ROUNDING)).ceil() + 1.0;
            let (pixels, middle) =
                given.map_or((spanning, dot(to_middle, axes[axis])), |given| (given.into(), 0.0));
            first = plus(first, scaled(axes[axis], middle - (pixels - 1.0) / 2.0 * spacing));
            extent[axis] = pixels as usize;
        }
        let [x, y, z] = axes.map(|axis| turned_by(&to_voxels, scaled(axis, spacing)));
        let first = to_voxels.source_of(first);
        let matrix = [0, 1, 2].map(|row| [x[row], y[row], z[row], first[row]].map(tidied));

        let mut output = spec.mapped(extent, &PixelMap::new(matrix)).with_depth(None);
        if self.normal.or(self.right).is_some() {
            output = output.with_orientation(Orientation::UPRIGHT);
        }
        let kernel = warp::kernel(plan, ports.input, &output, matrix, self.interpolation, self.border)?;
        plan.compute(ports.output, output, kernel)
    }
}

/// Makes a number whole that nearly is, so that a plane of voxels gives their exact values.
fn tidied(number: f64) -> f64 {
    if (number - number.round()).abs() < ROUNDING * 1e-3 { number.round() + 0.0 } else { number }
}

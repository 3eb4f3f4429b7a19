//! Where the beams of a scan lie, for the kernel that draws them.

use crate::frame::Fan;
use crate::{ImageSpec, Kernel};

/// For parallel beams, the fan's angles stand for x.
pub(super) struct Beams {
    pub fan: Fan,
    pub is_fan: bool,
}

impl Beams {
    /// The least and the greatest x, and then z.
    pub fn bounds(&self, spec: &ImageSpec) -> [[f64; 2]; 2] {
        let [first, last] =
            [self.fan.first, self.fan.at([spec.width(), spec.height()].map(|count| count as f64 - 1.0))];
        // An arc bulges between its ends.
        let bulges = [-90.0, 0.0, 90.0]
            .into_iter()
            .filter(|angle| (first[0].min(last[0])..first[0].max(last[0])).contains(angle));
        let corners = bulges.chain([first[0], last[0]]).flat_map(|beam| [[beam, first[1]], [beam, last[1]]]);
        let points: Vec<_> =
            corners.map(|corner| if self.is_fan { self.fan.position(corner) } else { corner }).collect();
        [0, 1].map(|axis| {
            [f64::min, f64::max].map(|pick| points.iter().map(|point| point[axis]).fold(f64::NAN, pick))
        })
    }

    /// Sets up `scan_places.wgsl` for these beams of `input`, and a picture of their [`Beams::bounds`]
    /// whose pixels are `steps` apart.
    pub fn apply(&self, kernel: Kernel, input: &ImageSpec, bounds: [[f64; 2]; 2], steps: [f64; 2]) -> Kernel {
        let fan = self.fan;
        let last = fan.at([input.width(), input.height()].map(|count| count as f64 - 1.0));
        let (middle, nearest) = (fan.first[0].midpoint(last[0]), fan.first[1].min(last[1]));
        let (radius, turn) =
            ((fan.radius + nearest).max(0.0), if self.is_fan { middle.to_radians() } else { 0.0 });
        let (sin, cos) = turn.sin_cos();
        // Where the middle beam starts: in millimetres, and as a beam and a depth.
        let (start, on_fan) = match self.is_fan {
            true => ([radius * sin, fan.apex + radius * cos], [middle, radius - fan.radius]),
            false => ([middle, nearest], [middle, nearest]),
        };
        let [xs, zs] = bounds;
        let behind = [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[x, z]| xs[x] * sin + (zs[z] - fan.apex) * cos);
        let length = zs[1] - zs[0];
        let units = [if self.is_fan { 1f64.to_degrees() } else { 1.0 }, 1.0];
        let pair = |value: &dyn Fn(usize) -> f64| [0, 1].map(|axis| value(axis) as f32);
        kernel
            .flag("IS_FAN", self.is_fan)
            .flag("SEES_BEHIND_APEX", self.is_fan && behind.into_iter().any(|along| along < -1e-9 * length))
            .parameters("start", pair(&|axis| (start[axis] - bounds[axis][0]) / steps[axis]))
            .parameters("across", pair(&|axis| [cos, -sin][axis] * steps[axis]))
            .parameters("along", pair(&|axis| [sin, cos][axis] * steps[axis]))
            .parameters("scale", pair(&|axis| units[axis] / fan.steps[axis]))
            .parameters("first", pair(&|axis| (on_fan[axis] - fan.first[axis]) / fan.steps[axis]))
            .parameter("radius", radius as f32)
    }
}

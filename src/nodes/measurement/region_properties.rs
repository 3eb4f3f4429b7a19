use super::region_sums::{Capacity, MAX_SIDE, Sums};
use crate::nodes::toolkit::checks;
use crate::{Description, FilterPorts, ImageSpec, Labels, Measurements, Plan, Process, Result, Value, node};
use std::f64::consts::PI;

node! {
    /// Measures the size, place and shape of each label.
    ///
    /// Each label above 0 gets a row. `pixels` is their count. `x` and `y` are the centroid, and `left`, `top`,
    /// `width` and `height` the bounding box, in pixels. `x_mm`, `y_mm` and `z_mm` place the centroid in space.
    /// `area_mm2` and `perimeter_mm` (Crofton's, from four directions) follow the spacing. `major_axis_mm`,
    /// `minor_axis_mm` and `angle` describe the ellipse with the same moments; the angle is in degrees,
    /// counterclockwise from x. A volume has `z`, `front`, `depth` and `volume_mm3`, and no shape.
    ///
    /// In a frame with several calibrated regions, each label is measured in its own; one that lies in none of
    /// them, or across two scales, has no sizes. If no spacing is known at all, sizes are in pixels and their
    /// names end with `_px`. Labels may be up to 1,048,575.
    ///
    /// ```
    /// let regions = cineflow::RegionProperties::default();
    /// ```
    #[step("region-properties", example = "median:size=7 threshold:min=140 connected-components region-properties")]
    pub struct RegionProperties {}
    private {
        capacity: Capacity,
    }
}

impl Process for RegionProperties {
    type Ports = FilterPorts<Labels, Measurements>;

    fn describe(&self) -> Description<Self> {
        Self::description().reports_places()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::narrow(plan, ports.input)?;
        if plan.spec(ports.input)?.extent().iter().any(|&side| side > MAX_SIDE) {
            return Err(plan.mismatch(ports.input, format!("sides of at most {MAX_SIDE} pixels")));
        }
        let labels = plan.image(ports.input)?;
        self.capacity.plan(plan, labels, ports.output, move |regions| {
            let mut table = Measurements::new(columns(&labels.spec()));
            for sums in regions {
                table.push(properties(&sums, &labels.spec()).into_iter().map(Value::from))?;
            }
            Ok(table)
        })
    }
}

fn is_calibrated(spec: &ImageSpec) -> bool {
    let geometry = spec.geometry();
    geometry.spacing().is_some() || geometry.regions().iter().any(|region| region.spacing().is_some())
}

fn columns(spec: &ImageSpec) -> Vec<String> {
    let (axes, is_calibrated) = (spec.axes(), is_calibrated(spec));
    let sizes: &[&str] = if axes == 3 {
        &["volume_mm3"]
    } else {
        &["area_mm2", "perimeter_mm", "major_axis_mm", "minor_axis_mm", "angle"]
    };
    let place: &[&str] = if is_calibrated { &["x_mm", "y_mm", "z_mm"] } else { &[] };
    let names = [
        &["label", "pixels"],
        sizes,
        place,
        &["x", "y", "z"][..axes],
        &["left", "top", "front"][..axes],
        &["width", "height", "depth"][..axes],
    ]
    .concat();
    names.iter().map(|name| name.replace("_mm", if is_calibrated { "_mm" } else { "_px" })).collect()
}

/// A region's row, in the order of [`columns`].
fn properties(sums: &Sums, spec: &ImageSpec) -> Vec<f64> {
    let (axes, pixels) = (spec.axes(), f64::from(sums.pixels));
    let (geometry, [near, far]) =
        (spec.geometry(), [sums.first, sums.last].map(|[x, y, _]| [x, y].map(f64::from)));
    let own = geometry.spacing_within(near, far);
    // Sizes that no scale holds for become NaN, which a table leaves empty.
    let spacing = own.unwrap_or([if is_calibrated(spec) { f64::NAN } else { 1.0 }; 3]);
    let squareness = if own.is_some() { geometry.squareness(axes) } else { 1.0 };
    let centroid = sums.positions.map(|sum| sum as f64 / pixels);
    let mut row =
        vec![sums.label.into(), pixels, pixels * spacing[..axes].iter().product::<f64>() * squareness];
    if axes == 2 {
        let [right, down, _] = geometry.direction();
        let shear =
            (1.0 - squareness.powi(2)).sqrt().copysign((0..3).map(|world| right[world] * down[world]).sum());
        let steps = [[spacing[0], 0.0], [spacing[1] * shear, spacing[1] * squareness]];
        row.push(perimeter(sums, steps));
        row.extend(ellipse(sums, steps));
    }
    if is_calibrated(spec) {
        row.extend(own.and(geometry.position(centroid)).unwrap_or([f64::NAN; 3]));
    }
    row.extend(&centroid[..axes]);
    // A volume of one slice leaves z unset.
    let first = [0, 1, 2].map(|axis| sums.first[axis].min(sums.last[axis]));
    row.extend((0..axes).map(|axis| f64::from(first[axis])));
    row.extend((0..axes).map(|axis| f64::from(sums.last[axis] - first[axis] + 1)));
    row
}

/// The steps in millimetres to the next column and to the next row, within the image's plane.
type Steps = [[f64; 2]; 2];

/// Crofton's formula: the mean width over all directions, times π. Each direction's lines stand for
/// the angles that are nearest to them.
fn perimeter(sums: &Sums, [[x, _], [shear, y]]: Steps) -> f64 {
    // The exits lead right, down, down right and down left.
    let steps = [[x, 0.0], [shear, y], [shear + x, y], [shear - x, y]];
    let [right, down, down_right, down_left] = steps.map(|[x, y]| y.atan2(x));
    let between = [down_right - (down_left - PI), down_left - down_right, down - right, PI - down];
    let length = |((between, [dx, dy]), exits): ((f64, [f64; 2]), u32)| {
        between / 2.0 * f64::from(exits) * x * y / dx.hypot(dy)
    };
    between.into_iter().zip(steps).zip(sums.exits).map(length).sum()
}

/// The lengths of the axes of the ellipse with a region's moments, and the major one's angle.
fn ellipse(sums: &Sums, [[x, _], [shear, y]]: Steps) -> [f64; 3] {
    let (count, [xs, ys, _]) = (i128::from(sums.pixels), sums.positions.map(i128::from));
    let covariance = |product: u64, a: i128, b: i128| {
        (count * i128::from(product) - a * b) as f64 / (count * count) as f64
    };
    let [across, both, down] =
        [(0, xs, xs), (1, xs, ys), (2, ys, ys)].map(|(at, a, b)| covariance(sums.products[at], a, b));
    let xx = across * x * x + 2.0 * both * x * shear + down * shear * shear;
    let (xy, yy) = (both * x * y + down * shear * y, down * y * y);
    let (mean, spread) = (xx.midpoint(yy), ((xx - yy) / 2.0).hypot(xy));
    // Rows run downward, so counterclockwise is against y.
    [
        4.0 * (mean + spread).sqrt(),
        4.0 * (mean - spread).clamp(0.0, f64::MAX).sqrt(),
        (0.0 - 2.0 * xy).atan2(xx - yy).to_degrees() / 2.0,
    ]
}

use super::region_sums::{Capacity, MAX_SIDE, Sums};
use crate::nodes::toolkit::checks;
use crate::{Description, FilterPorts, ImageSpec, Labels, Measurements, Plan, Process, Result, Value, node};
use std::f64::consts::FRAC_PI_2;

node! {
    /// Measures the size, place and shape of each label.
    ///
    /// Each label above 0 gets a row. `pixels` is their count. `x` and `y` are the centroid, and `left`, `top`,
    /// `width` and `height` the bounding box, in pixels. `x_mm`, `y_mm` and `z_mm` place the centroid in space.
    /// `area_mm2` and `perimeter_mm` (Crofton's, from four directions) follow the spacing. `major_axis_mm`,
    /// `minor_axis_mm` and `angle` describe the ellipse with the same moments; the angle is in degrees,
    /// counterclockwise from x. A volume has `z`, `front`, `depth` and `volume_mm3`, and no shape.
    ///
    /// If the spacing is unknown, sizes are in pixels and their names end with `_px`. Labels may be up to
    /// 1,048,575.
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
        Self::description()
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

fn columns(spec: &ImageSpec) -> Vec<String> {
    let (axes, is_calibrated) = (spec.axes(), spec.geometry().spacing().is_some());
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
    let spacing = spec.geometry().spacing().unwrap_or([1.0; 3]);
    let centroid = sums.positions.map(|sum| sum as f64 / pixels);
    let mut row = vec![sums.label.into(), pixels, pixels * spacing[..axes].iter().product::<f64>()];
    if axes == 2 {
        row.push(perimeter(sums, spacing));
        row.extend(ellipse(sums, spacing));
    }
    row.extend(spec.geometry().position(centroid).into_iter().flatten());
    row.extend(&centroid[..axes]);
    // A volume of one slice leaves z unset.
    let first = [0, 1, 2].map(|axis| sums.first[axis].min(sums.last[axis]));
    row.extend((0..axes).map(|axis| f64::from(first[axis])));
    row.extend((0..axes).map(|axis| f64::from(sums.last[axis] - first[axis] + 1)));
    row
}

/// Crofton's formula: the mean width over all directions, times π. Each direction's lines stand for
/// the angles that are nearest to them.
fn perimeter(sums: &Sums, [x, y, _]: [f64; 3]) -> f64 {
    let slant = y.atan2(x);
    let directions =
        [(slant, x), (FRAC_PI_2 - slant, y), (FRAC_PI_2 / 2.0, x.hypot(y)), (FRAC_PI_2 / 2.0, x.hypot(y))];
    directions
        .iter()
        .zip(sums.exits)
        .map(|((angles, step), exits)| angles * f64::from(exits) * x * y / step)
        .sum()
}

/// The lengths of the axes of the ellipse with a region's moments, and the major one's angle.
fn ellipse(sums: &Sums, [x, y, _]: [f64; 3]) -> [f64; 3] {
    let (count, [xs, ys, _]) = (i128::from(sums.pixels), sums.positions.map(i128::from));
    let covariance = |product: u64, a: i128, b: i128| {
        (count * i128::from(product) - a * b) as f64 / (count * count) as f64
    };
    let xx = covariance(sums.products[0], xs, xs) * x * x;
    let xy = covariance(sums.products[1], xs, ys) * x * y;
    let yy = covariance(sums.products[2], ys, ys) * y * y;
    let (mean, spread) = (xx.midpoint(yy), ((xx - yy) / 2.0).hypot(xy));
    // Rows run downward, so counterclockwise is against y.
    [
        4.0 * (mean + spread).sqrt(),
        4.0 * (mean - spread).max(0.0).sqrt(),
        (0.0 - 2.0 * xy).atan2(xx - yy).to_degrees() / 2.0,
    ]
}

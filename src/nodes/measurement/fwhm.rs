use super::echo_picture::{EchoPicture, distance};
use crate::{Description, Error, FilterPorts, Image, Measurements, Plan, Process, Result, Value, node};

const USUAL_RADIUS: f64 = 1.0;

node! {
    /// Measures a point target's full width at half maximum, across the beams and along them.
    ///
    /// The peak is the brightest pixel near `x` and `z`, or in the whole frame if they are not given. The row has
    /// `name`, the peak's `x_mm`, `z_mm` and `amplitude`, and the widths `lateral_mm` and `axial_mm`. Each width
    /// ends where the amplitude first falls to half, found linearly between pixels; it is empty if the frame ends
    /// before. That is 6 dB down, so amplitude, power and decibels give the same. Other values count as
    /// amplitude, so measure before `dynamic-range`. A polar grid needs no `scan-convert`.
    ///
    /// ```
    /// let wire = cineflow::Fwhm::near(0.0, 20.0).radius(2.0);
    /// ```
    #[step("fwhm", example = "demodulate beamform envelope fwhm:x=8,z=22")]
    pub struct Fwhm {
        /// The x near which the peak lies.
        x: f64 => unit("mm").range(-1e4, 1e4),
        /// Its z.
        z: f64 => unit("mm").range(-1e4, 1e4),
        /// How far from there the peak is sought; else 1.
        pub radius: f64 => unit("mm").range(1e-3, 1e4),
        /// What the target is called in the table.
        pub name: String = "target".into(),
    }
}

impl Fwhm {
    /// Measures the peak near this x and z, in millimetres.
    pub fn near(x: f64, z: f64) -> Self {
        Self::default().x(x).z(z)
    }

    /// The indices of the pixels among which the peak is.
    fn candidates(&self, picture: &EchoPicture) -> Result<Vec<usize>> {
        let (x, z, radius) = match (self.x, self.z, self.radius) {
            (None, None, None) => return Ok((0..picture.spec.pixels()).collect()),
            (Some(x), Some(z), radius) => (x, z, radius.unwrap_or(USUAL_RADIUS)),
            _ => return Err(Error::invalid("the place to search is incomplete; give both `x` and `z`")),
        };
        Some(picture.ring([x, z], [0.0, radius])).filter(|near| !near.is_empty()).ok_or_else(|| {
            Error::invalid(format!(
                "no pixel lies within {radius} mm of x = {x}, z = {z}; give a greater `radius`, or a place in \
                 the frame, which has {}",
                picture.bounds()
            ))
        })
    }
}

impl Process for Fwhm {
    type Ports = FilterPorts<Image, Measurements>;

    fn describe(&self) -> Description<Self> {
        Self::description().reports_places()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let picture = EchoPicture::new(plan, ports)?;
        let (candidates, name) = (self.candidates(&picture)?, self.name.clone());
        picture.plan(plan, ports, move |values| {
            let amplitudes = &picture.amplitudes(values);
            let lit =
                candidates.iter().filter(|&&index| amplitudes[index].is_finite() && amplitudes[index] > 0.0);
            let peak = lit.max_by(|&&a, &&b| amplitudes[a].total_cmp(&amplitudes[b]));
            let numbers = peak.map_or([None; 5], |&peak| {
                let [x, z] = picture.place(picture.pixel(peak).map(|at| at as f64));
                let axes = if picture.has_beams_in_rows() { [1, 0] } else { [0, 1] };
                let [lateral, axial] = axes.map(|axis| width(&picture, amplitudes, peak, axis));
                [Some(x), Some(z), Some(amplitudes[peak]), lateral, axial]
            });
            let mut table =
                Measurements::new(["name", "x_mm", "z_mm", "amplitude", "lateral_mm", "axial_mm"]);
            table.push([name.as_str().into()].into_iter().chain(numbers.map(Value::from)))?;
            Ok(table)
        })
    }
}

/// The width along an axis of the picture. There is none on a slope, where the greatest value lies further out.
fn width(picture: &EchoPicture, amplitudes: &[f64], peak: usize, axis: usize) -> Option<f64> {
    let (pixel, half) = (picture.pixel(peak), amplitudes[peak] / 2.0);
    let stride = [1, picture.spec.width()][axis];
    let value = |at: usize| amplitudes[peak - pixel[axis] * stride + at * stride];
    let end = |direction: isize| {
        let mut inner = pixel[axis];
        loop {
            let outer = inner.checked_add_signed(direction).filter(|&at| at < picture.spec.extent()[axis])?;
            if !value(outer).is_finite() || (inner == pixel[axis] && value(outer) > value(inner)) {
                return None;
            }
            if value(outer) <= half {
                let mut at = pixel.map(|at| at as f64);
                at[axis] =
                    inner as f64 + direction as f64 * (value(inner) - half) / (value(inner) - value(outer));
                return Some(picture.place(at));
            }
            inner = outer;
        }
    };
    Some(distance(end(-1)?, end(1)?))
}

use super::echo_picture::EchoPicture;
use crate::{Description, Error, FilterPorts, Image, Measurements, Plan, Process, Result, Value, node};

/// Where a ring around the inside starts, in that one's radii. The gap leaves out the target's blurred edge.
const USUAL_GAP: f64 = 1.5;
const COLUMNS: [&str; 8] =
    ["name", "contrast_db", "cnr", "gcnr", "inside_mean", "outside_mean", "inside_pixels", "outside_pixels"];

node! {
    /// Measures the contrast, CNR and generalized CNR (gcnr) between a disk and its background.
    ///
    /// The outside is a ring around the disk, or another disk if `outside-x` or `outside-z` is given. With the
    /// means and variances of their amplitudes, `contrast_db` is `20·log10(inside / outside)`, and `cnr` is the
    /// means' distance over the root of the variances' sum. `gcnr` is 1 less the overlap of their histograms.
    /// The row also has `name`, and each region's mean and count of pixels. NaN and infinities do not count.
    ///
    /// Means are of amplitude also where the frame has power or decibels; other values count as amplitude, so
    /// measure before `dynamic-range`. The histograms are of the values as they come, so after an adaptive
    /// beamformer, whose dark pixels would all share one bin, put `log-compress` first. A polar grid needs no
    /// `scan-convert`.
    ///
    /// ```
    /// let cyst = cineflow::Contrast::new(0.0, 20.0, 3.0).outside_x(8.0);
    /// ```
    #[step("contrast", example = "demodulate beamform envelope log-compress contrast:x=0,z=15,radius=2,outside-z=21,bins=32")]
    pub struct Contrast {
        /// The x of the disk's center; else the frame's middle.
        x: f64 => unit("mm").range(-1e4, 1e4),
        /// Its z; else the frame's middle.
        z: f64 => unit("mm").range(-1e4, 1e4),
        /// The disk's radius.
        radius: f64 = 2.0 => unit("mm").range(1e-3, 1e4),
        /// The x of the outside's center; else the disk's.
        pub outside_x: f64 => unit("mm").range(-1e4, 1e4),
        /// Its z; else the disk's.
        pub outside_z: f64 => unit("mm").range(-1e4, 1e4),
        /// The outside's inner radius; else 1.5 times `radius` around the disk, and 0 elsewhere.
        pub outside_min: f64 => unit("mm").range(0.0, 1e4),
        /// Its outer radius; else that which gives it the disk's area.
        pub outside_max: f64 => unit("mm").range(1e-3, 1e4),
        /// The histograms' bins, which evenly span the values of both regions. With few pixels for each,
        /// `gcnr` comes out too high.
        pub bins: u32 = 256 => range(2.0, 65536.0),
        /// What the target is called in the table.
        pub name: String = "target".into(),
    }
}

impl Contrast {
    /// Compares the disk around this x and z with a ring around it. All three are in millimetres.
    pub fn new(x: f64, z: f64, radius: f64) -> Self {
        Self::default().x(x).z(z).radius(radius)
    }

    /// The indices of the pixels inside, and of those outside.
    fn regions(&self, picture: &EchoPicture) -> Result<[Vec<usize>; 2]> {
        let center = picture.place_or_middle(self.x, self.z);
        let other = [self.outside_x.unwrap_or(center[0]), self.outside_z.unwrap_or(center[1])];
        let least = self.outside_min.unwrap_or(if other == center { USUAL_GAP * self.radius } else { 0.0 });
        let most = self.outside_max.unwrap_or(least.hypot(self.radius));
        if most <= least {
            return Err(Error::parameter(
                "outside-max",
                most,
                format!("more than `outside-min`, which is {least}"),
            ));
        }
        let [inside, outside] =
            [picture.ring(center, [0.0, self.radius]), picture.ring(other, [least, most])];
        for (name, pixels) in [("inside", &inside), ("outside", &outside)] {
            if pixels.is_empty() {
                return Err(Error::invalid(format!(
                    "the {name} has no pixels; make it larger, or move it into the frame, which has {}",
                    picture.bounds()
                )));
            }
        }
        if outside.iter().any(|index| inside.binary_search(index).is_ok()) {
            return Err(Error::invalid(
                "the inside and the outside share pixels; move them apart, or give a smaller `radius`",
            ));
        }
        Ok([inside, outside])
    }
}

impl Process for Contrast {
    type Ports = FilterPorts<Image, Measurements>;

    fn describe(&self) -> Description<Self> {
        Self::description().reports_places()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let picture = EchoPicture::new(plan, ports)?;
        let (regions, bins, name) = (self.regions(&picture)?, self.bins as usize, self.name.clone());
        picture.plan(plan, ports, move |values| {
            let [inside, outside] = regions.each_ref().map(|pixels| {
                Vec::from_iter(pixels.iter().map(|&index| values[index]).filter(|value| value.is_finite()))
            });
            let gcnr = generalized_cnr(&inside, &outside, bins);
            let [inside, outside] = [inside, outside].map(|values| picture.amplitudes(&values));
            let (inside_mean, outside_mean) = (mean(&inside), mean(&outside));
            let numbers = [
                20.0 * (inside_mean / outside_mean).log10(),
                (inside_mean - outside_mean).abs() / (variance(&inside) + variance(&outside)).sqrt(),
                gcnr,
                inside_mean,
                outside_mean,
                inside.len() as f64,
                outside.len() as f64,
            ];
            let cells = numbers.map(|number| Value::from(number.is_finite().then_some(number)));
            let mut table = Measurements::new(COLUMNS);
            table.push([name.as_str().into()].into_iter().chain(cells))?;
            Ok(table)
        })
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64
}

/// The share of pixels that their values alone can tell apart, after Rodriguez-Molares.
fn generalized_cnr(inside: &[f64], outside: &[f64], bins: usize) -> f64 {
    let [least, most] =
        [f64::min, f64::max].map(|pick| inside.iter().chain(outside).copied().fold(f64::NAN, pick));
    let [inside_counts, outside_counts] = [inside, outside].map(|values| {
        let mut counts = vec![0; bins];
        for value in values {
            counts[(((value - least) / (most - least) * bins as f64) as usize).min(bins - 1)] += 1;
        }
        counts
    });
    // Each count is scaled by the other region's size, which keeps the sum whole.
    let overlap: usize = inside_counts
        .iter()
        .zip(outside_counts)
        .map(|(a, b)| (a * outside.len()).min(b * inside.len()))
        .sum();
    1.0 - overlap as f64 / (inside.len() * outside.len()) as f64
}

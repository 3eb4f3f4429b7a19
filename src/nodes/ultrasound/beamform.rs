use super::delay_and_sum::DelayAndSum;
use super::{acquisition, chunks, grid};
use crate::frame::{Fan, Quantity};
use crate::nodes::wgsl;
use crate::{
    Acquisition, BeamData, ChannelData, DType, Description, Error, FilterPorts, Gpu, Image, ImageSpec,
    Kernel, Plan, Process, Result, choices, node,
};

/// The limit on pixels times transmits. Each takes eight bytes of the tables.
const MAX_TABLE_ENTRIES: usize = 1 << 27;
/// The limit on the tables, in which each pixel takes another sixteen bytes.
const MAX_TABLE_BYTES: usize = 2 << 30;
/// The longest side of a grid whose size is not given.
const MAX_USUAL_SIDE: f64 = 2048.0;

choices! {
    /// How the elements of an aperture are weighed.
    pub enum Apodization {
        /// All alike, for the narrowest beam.
        Rectangular,
        /// A raised cosine, for the lowest far side lobes.
        Hann,
        /// A raised cosine on a step, for the lowest near side lobes.
        Hamming,
    }
}

node! {
    /// Focuses channel data at each point of a grid, by delay and sum.
    ///
    /// It interpolates linearly, and turns IQ's phase back. Plane, diverging and focused transmits are told
    /// from their delays. A frame's transmits are averaged coherently; a focused one counts only near its
    /// beam. The grid includes its ends. It is polar if an angle is given, or if the array is curved and no x
    /// is; z is then the depth along each beam. The result is `f32`, RF or IQ as the input is.
    ///
    /// ```
    /// use cineflow::Beamform;
    ///
    /// let square = Beamform::cartesian([-12.5, 12.5], [10.0, 35.0]).width(251).height(251);
    /// let sector = Beamform::polar([-40.0, 40.0], [5.0, 120.0]).width(192);
    /// ```
    #[step("beamform", example = "demodulate beamform:f-number=1.5,apodization=hann")]
    pub struct Beamform {
        /// The first column's x; else the first element's.
        x_min: f64 => unit("mm").range(-1e4, 1e4),
        /// The last column's x; else the last element's.
        x_max: f64 => unit("mm").range(-1e4, 1e4),
        /// The first row's z; else the first sample's depth.
        z_min: f64 => unit("mm").range(-1e4, 1e4),
        /// The last row's z; else the last sample's depth.
        z_max: f64 => unit("mm").range(-1e4, 1e4),
        /// The first beam's angle toward +x; else the first element's, or minus `angle-max`.
        angle_min: f64 => unit("degrees").range(-90.0, 90.0),
        /// The last beam's angle; else the last element's, or minus `angle-min`.
        angle_max: f64 => unit("degrees").range(-90.0, 90.0),
        /// Columns; else about two for a wavelength.
        pub width: u32 => unit("pixels").range(1.0, 16384.0),
        /// Rows; else two for a wavelength, or eight for RF.
        pub height: u32 => unit("pixels").range(1.0, 16384.0),
        /// The depth over the receiving aperture's width, or 0 for all elements; else 1, or 0 for a flat
        /// array's sector.
        pub f_number: f64 => range(0.0, 20.0),
        /// The weights over that aperture.
        pub apodization: Apodization = Apodization::Rectangular,
    }
}

impl Beamform {
    /// Beamforms on a rectangle, between these x and z in millimetres.
    pub fn cartesian([x_min, x_max]: [f64; 2], [z_min, z_max]: [f64; 2]) -> Self {
        Self::default().x_min(x_min).x_max(x_max).z_min(z_min).z_max(z_max)
    }

    /// Beamforms on a fan, between these angles in degrees and these depths in millimetres.
    pub fn polar([angle_min, angle_max]: [f64; 2], [z_min, z_max]: [f64; 2]) -> Self {
        Self::default().angle_min(angle_min).angle_max(angle_max).z_min(z_min).z_max(z_max)
    }

    /// The output, and the f-number that suits its grid.
    fn grid(&self, acquisition: &Acquisition, input: &ImageSpec) -> Result<(ImageSpec, f64)> {
        let (has_x, has_angle) =
            (self.x_min.or(self.x_max).is_some(), self.angle_min.or(self.angle_max).is_some());
        if has_x && has_angle {
            return Err(Error::invalid("the grid has both x and angles; give one of the two"));
        }
        let (wavelength, radius) = (acquisition.wavelength() * 1e3, acquisition.radius.unwrap_or(0.0) * 1e3);
        let depth = |sample: usize| acquisition.depth_at(sample as f64).max(0.0) * 1e3;
        let z = [self.z_min.unwrap_or(depth(0)), self.z_max.unwrap_or(depth(input.height() - 1))];
        let count = |given: Option<u32>, wavelengths: f64, each: f64| {
            given.map_or(
                (wavelengths * each).clamp(0.0, MAX_USUAL_SIDE * each / 2.0).ceil() as usize + 1,
                |given| given as usize,
            )
        };
        let height =
            count(self.height, (z[1] - z[0]) / wavelength, if input.channels() == 1 { 8.0 } else { 2.0 });
        let (down, edge) =
            (grid::step("z", z, height)?, acquisition.positions().last().unwrap_or_default()[0] * 1e3);
        let (width, geometry) = if has_angle || (radius > 0.0 && !has_x) {
            let first_element = (radius > 0.0).then(|| acquisition.angle(0).to_degrees());
            let angles = [
                self.angle_min.or(first_element).unwrap_or(-self.angle_max.unwrap_or(0.0)),
                self.angle_max.unwrap_or(-first_element.or(self.angle_min).unwrap_or(0.0)),
            ];
            let width = count(
                self.width,
                (angles[1] - angles[0]).to_radians() * (2.0 * edge).max(radius) / wavelength,
                2.0,
            );
            let steps = [grid::step("angle", angles, width)?, down];
            (
                width,
                grid::polar(Fan { first: [angles[0], z[0]], steps, radius, apex: acquisition.apex() * 1e3 }),
            )
        } else {
            let x = [self.x_min.unwrap_or(-edge), self.x_max.unwrap_or(edge)];
            let width = count(self.width, (x[1] - x[0]) / wavelength, 2.0);
            (width, grid::cartesian([x[0], z[0]], [grid::step("x", x, width)?, down]))
        };
        if width * height * acquisition.transmits() > MAX_TABLE_ENTRIES {
            return Err(Error::too_large(format!(
                "{width}x{height} pixels times {} transmits is over the limit of {MAX_TABLE_ENTRIES}; use a coarser grid",
                acquisition.transmits()
            )));
        }
        if width * height * (16 + 8 * acquisition.transmits()) > MAX_TABLE_BYTES {
            return Err(Error::too_large(format!(
                "the tables for {width}x{height} pixels are over the limit of 2 GiB; use a coarser grid"
            )));
        }
        let output = input
            .with_size(width, height)
            .with_depth(Some(acquisition.ensemble).filter(|frames| *frames > 1));
        let f_number = self.f_number.unwrap_or(if has_angle && radius == 0.0 { 0.0 } else { 1.0 });
        Ok((
            output.with_dtype(DType::F32).with_geometry(geometry).with_quantity(Quantity::Beamformed),
            f_number,
        ))
    }
}

impl Process for Beamform {
    type Ports = FilterPorts<ChannelData, BeamData>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let input = plan.spec(ports.input)?;
        let acquisition = acquisition(&input)?;
        if input.channels() == 1 && acquisition.sampling_frequency < 3.0 * acquisition.center_frequency {
            return Err(plan.mismatch(
                ports.input,
                "IQ, or RF with at least three samples in a period (put `demodulate` before it)",
            ));
        }
        let (output, f_number) = self.grid(acquisition, &input)?;
        let taper = match self.apodization {
            Apodization::Rectangular => 0.0,
            Apodization::Hann => 0.5,
            Apodization::Hamming => 0.46,
        };
        let planned = DelayAndSum::new(acquisition, input, output, f_number, taper)?;
        if let [whole] = &planned.chunks[..] {
            let kernel = planned.kernel(whole, ports.input.into(), &mut |spec, kernel| {
                plan.temporary(spec, kernel).map(Into::into)
            })?;
            return plan.compute(ports.output, output, kernel);
        }
        plan.declare(ports.output, output)?;
        let whole = plan.image(ports.input)?;
        plan.read_back(ports.output.cast(), &[whole], move |whole| sum_of_chunks(&planned, &whole[0]))
    }
}

/// Beamforms a frame a few transmits at a time.
fn sum_of_chunks(planned: &DelayAndSum, whole: &Image) -> Result<Image> {
    let mut total = None::<Image>;
    for chunk in &planned.chunks {
        let data = chunks::slices(whole, &planned.slices(&chunk.0))?;
        let part = planned.kernel(chunk, (&data).into(), &mut chunks::at_once)?.run(planned.output)?;
        let add = Kernel::pixel(wgsl!("ultrasound/add_chunk.wgsl")).bind("part", &part);
        total = Some(total.map_or(Ok(part), |total| add.bind("total", &total).run(planned.output))?);
        // Waiting lets this chunk's buffers serve the next.
        Gpu::current()?.wait()?;
    }
    total.ok_or_else(|| Error::shape("the acquisition has no transmits; give it at least one"))
}

use super::beams::Beams;
use super::grid;
use crate::frame::{Fan, Quantity, Scan};
use crate::gpu::Schedule;
use crate::nodes::wgsl;
use crate::{Description, Error, FilterPorts, Image, ImageSpec, Kernel, Plan, Process, Result, node};

const USUAL_SIDE: f64 = 640.0;
const MAX_SIDE: f64 = 16384.0;
/// The quads that a thread makes on a software driver, as the `scan-convert` benchmark chose.
const QUADS_ON_CPU: usize = 4;
/// The threads that llvmpipe runs in one vector.
const LANES_ON_CPU: usize = 8;

node! {
    /// Draws beams where they lie: as a sector, a curved scan or a rectangle.
    ///
    /// Columns are beams and rows are depths, both with their ends included. The frame's own geometry is used
    /// where the parameters give none, so any image will do if they give all of it. The picture just holds the
    /// scan, has true spacing, and is interpolated linearly. Around the scan it is 0, or −300 for decibels.
    ///
    /// ```
    /// use cineflow::ScanConvert;
    ///
    /// let as_beamformed = ScanConvert::default().height(600);
    /// let sector = ScanConvert::sector([-35.0, 35.0], [0.0, 120.0]);
    /// ```
    #[step("scan-convert", example = "demodulate beamform:angle-max=25 envelope log-compress dynamic-range scan-convert")]
    pub struct ScanConvert {
        /// Columns; else as many as make pixels square, and 640 on the longer side.
        pub width: u32 => unit("pixels").range(2.0, MAX_SIDE),
        /// Rows; else likewise.
        pub height: u32 => unit("pixels").range(2.0, MAX_SIDE),
        /// The first row's depth from the probe; without any geometry, 0.
        depth_min: f64 => unit("mm").range(0.0, 1e4),
        /// The last row's depth.
        depth_max: f64 => unit("mm").range(0.0, 1e4),
        /// The first beam's angle toward +x.
        angle_min: f64 => unit("degrees").range(-180.0, 180.0),
        /// The last beam's angle.
        angle_max: f64 => unit("degrees").range(-180.0, 180.0),
        /// A curved probe's radius.
        pub radius: f64 => unit("mm").range(0.0, 1e4),
        /// A linear scan's first beam.
        x_min: f64 => unit("mm").range(-1e4, 1e4),
        /// A linear scan's last beam.
        x_max: f64 => unit("mm").range(-1e4, 1e4),
    }
}

impl ScanConvert {
    /// Converts beams between these angles in degrees, and these depths in millimetres.
    pub fn sector([angle_min, angle_max]: [f64; 2], [depth_min, depth_max]: [f64; 2]) -> Self {
        Self::default().angle_min(angle_min).angle_max(angle_max).depth_min(depth_min).depth_max(depth_max)
    }

    /// Converts parallel beams between these x and these depths, in millimetres.
    pub fn linear([x_min, x_max]: [f64; 2], [depth_min, depth_max]: [f64; 2]) -> Self {
        Self::default().x_min(x_min).x_max(x_max).depth_min(depth_min).depth_max(depth_max)
    }

    fn beams(&self, spec: &ImageSpec) -> Result<Beams> {
        let (has_angle, has_x) = (
            self.angle_min.or(self.angle_max).or(self.radius).is_some(),
            self.x_min.or(self.x_max).is_some(),
        );
        if has_angle && has_x {
            return Err(Error::invalid("the scan has both x and angles; give one of the two"));
        }
        let geometry = spec.geometry();
        let is_fan = has_angle || (!has_x && matches!(geometry.scan(), Scan::Fan(_)));
        let own = match (geometry.scan(), geometry.spacing()) {
            (Scan::Fan(fan), _) => Some(fan).filter(|_| is_fan),
            (_, Some([dx, dz, _])) if !is_fan => {
                let ([x, z, _], [right, down, _]) = (geometry.origin(), geometry.direction());
                Some(Fan {
                    first: [x, z],
                    steps: [dx.copysign(right[0]), dz.copysign(down[1])],
                    radius: 0.0,
                    apex: 0.0,
                })
            }
            _ => None,
        };
        let counts = [spec.width(), spec.height()];
        let given = [
            if is_fan {
                ("angle", [self.angle_min, self.angle_max])
            } else {
                ("x", [self.x_min, self.x_max])
            },
            ("depth", [self.depth_min, self.depth_max]),
        ];
        let along = |axis: usize| {
            let (name, ends) = given[axis];
            if let (Some(own), [None, None]) = (own, ends) {
                return Ok((own.first[axis], own.steps[axis]));
            }
            let first = ends[0].or(own.map(|own| own.first[axis])).or((axis == 1).then_some(0.0));
            let last = ends[1].or(own.map(|own| own.at(counts.map(|count| count as f64 - 1.0))[axis]));
            let (first, last) = first.zip(last).ok_or_else(|| {
                Error::invalid("these frames do not say where their beams lie; give `depth-max`, and `angle-min` and `angle-max`, or for a linear scan `x-min` and `x-max`")
            })?;
            Ok::<_, Error>((first, grid::step(name, [first, last], counts[axis])?))
        };
        let ((first_beam, across), (first_depth, down)) = (along(0)?, along(1)?);
        let (radius, apex) = self
            .radius
            .map(|radius| (radius, -radius))
            .or(own.map(|own| (own.radius, own.apex)))
            .unwrap_or_default();
        Ok(Beams {
            fan: Fan { first: [first_beam, first_depth], steps: [across, down], radius, apex },
            is_fan,
        })
    }
}

impl Process for ScanConvert {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (mut image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        if spec.geometry().scan() == Scan::Converted || spec.width().min(spec.height()) < 2 {
            return Err(plan.mismatch(
                ports.input,
                "at least two beams of two samples, which are not scan-converted yet",
            ));
        }
        let beams = self.beams(&spec)?;
        let bounds = beams.bounds(&spec);
        let (lengths, given) = (
            bounds.map(|[least, most]| most - least),
            [self.width, self.height].map(|side| side.map(f64::from)),
        );
        let square = (0..2)
            .find_map(|axis| Some(lengths[axis] / (given[axis]? - 1.0)))
            .unwrap_or(lengths[0].max(lengths[1]) / (USUAL_SIDE - 1.0));
        let sides = [0, 1]
            .map(|axis| given[axis].unwrap_or((lengths[axis] / square).round() + 1.0).clamp(2.0, MAX_SIDE));
        let steps = [0, 1].map(|axis| lengths[axis] / (sides[axis] - 1.0));
        let geometry = grid::cartesian(bounds.map(|[least, _]| least), steps).with_scan(Scan::Converted);
        let output = spec.with_size(sides[0] as usize, sides[1] as usize).with_geometry(geometry);

        let schedule = Schedule::current()?;
        let quads = schedule.choose(1, QUADS_ON_CPU);
        let runs = |made: &ImageSpec| made.extent().iter().product::<usize>().div_ceil(4 * quads);
        let blend = if schedule == Schedule::FewThreads && spec.channels() == 1 && spec.dtype().size() < 8 {
            let corners = Kernel::threads(wgsl!("ultrasound/corners.wgsl"), runs(&spec));
            let corners = corners.count("QUADS", quads).unrolled().bind("beams", image);
            image = plan.temporary(spec.with_channels(4), corners)?;
            wgsl!("ultrasound/blend_corners.wgsl")
        } else {
            wgsl!("ultrasound/blend_samples.wgsl")
        };
        let wgsl = wgsl!("ultrasound/scan_convert.wgsl")
            .with_module("blend", blend)
            .with_module("places", wgsl!("ultrasound/scan_places.wgsl"));
        let (band_rows, runs_per_row) =
            (schedule.choose(1, LANES_ON_CPU), output.width().div_ceil(4 * quads));
        let kernel = Kernel::threads(wgsl, runs(&output).next_multiple_of(band_rows * runs_per_row))
            .constant("BAND_ROWS", band_rows as u32)
            .constant("RUNS_PER_ROW", runs_per_row as u32)
            .count("QUADS", quads)
            .unrolled();
        let kernel = beams
            .apply(kernel, &spec, bounds, steps)
            .parameter("outside", if spec.quantity() == Quantity::Decibels { -300f32 } else { 0.0 })
            .bind_stored("beams", image);
        plan.compute(ports.output, output.with_quantity(spec.quantity()).with_range(spec.range()), kernel)
    }
}

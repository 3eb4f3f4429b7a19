use super::grid;
use crate::frame::{Fan, Quantity, Scan};
use crate::nodes::wgsl;
use crate::{
    DType, Description, Error, FilterPorts, Gpu, Image, ImageSpec, Kernel, Plan, Process, Result, node,
};

const USUAL_SIDE: f64 = 640.0;
const MAX_SIDE: f64 = 16384.0;
/// How many samples beyond the scan a pixel may lie, since rounding must not lose the pixels on the scan's very edge.
const EDGE: f64 = 0.005;

node! {
    /// Draws beams where they lie: as a sector, a curved scan or a rectangle.
    ///
    /// Columns are beams and rows are depths, both with their ends included. The frame's own geometry is used
    /// where the parameters give none, so any image will do if they give all of it. The picture just holds the
    /// scan, has true spacing, and is interpolated linearly. Around the scan it is 0, or −300 for decibels.
    /// A table of 8 bytes for each pixel must fit in one binding.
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

/// Where the beams lie. For parallel ones, the fan's angles stand for x.
struct Beams {
    fan: Fan,
    is_fan: bool,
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

impl Beams {
    /// The least and the greatest x, and then z.
    fn bounds(&self, spec: &ImageSpec) -> [[f64; 2]; 2] {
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

    /// For each pixel of one slice of `output`, its column and row in `input`, or -1 outside the scan.
    fn places(&self, input: &ImageSpec, output: &ImageSpec) -> Result<Image> {
        let (fan, [width, height, _]) = (self.fan, output.extent());
        let spec = ImageSpec::new(width, height, DType::F32).with_channels(2);
        Gpu::current()?.check_fits(spec.checked_bytes()?)?;
        let last = [input.width(), input.height()].map(|count| count as f64 - 1.0);
        let place = |pixel: usize| {
            let [x, z, _] =
                output.geometry().position([(pixel % width) as f64, (pixel / width) as f64, 0.0])?;
            let down = z - fan.apex;
            let coordinates = if self.is_fan {
                [x.atan2(down).to_degrees(), x.hypot(down) - fan.radius]
            } else {
                [x, down]
            };
            let along = |axis: usize| {
                let wanted = (coordinates[axis] - fan.first[axis]) / fan.steps[axis];
                (-EDGE..=last[axis] + EDGE).contains(&wanted).then(|| wanted.clamp(0.0, last[axis]) as f32)
            };
            Some([along(0)?, along(1)?])
        };
        Image::new(spec, (0..width * height).flat_map(|pixel| place(pixel).unwrap_or([-1.0; 2])).collect())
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

        let blend = if spec.channels() == 1 && spec.dtype().size() < 8 {
            image = plan.temporary(
                spec.with_channels(4),
                Kernel::pixel(wgsl!("ultrasound/corners.wgsl")).bind("beams", image),
            )?;
            wgsl!("ultrasound/blend_corners.wgsl")
        } else {
            wgsl!("ultrasound/blend_samples.wgsl")
        };
        let (argument, place, slice) = match spec.depth() {
            None => ("places: vec2<f32>", "places", "0"),
            Some(_) => ("at: vec3<i32>", "sample_places(at)", "at.z"),
        };
        let wgsl = wgsl!("ultrasound/scan_convert.wgsl")
            .with_module("blend", blend)
            .define("ARGUMENT", argument)
            .define("PLACE", place)
            .define("SLICE", slice);
        let kernel = Kernel::pixel(wgsl)
            .parameter("outside", if spec.quantity() == Quantity::Decibels { -300f32 } else { 0.0 })
            .bind("places", &beams.places(&spec, &output)?)
            .bind_stored("beams", image);
        plan.compute(ports.output, output.with_quantity(spec.quantity()).with_range(spec.range()), kernel)
    }
}

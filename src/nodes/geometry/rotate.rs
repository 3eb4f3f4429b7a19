use super::warp::{self, Interpolation};
use crate::nodes::toolkit::{Border, also_for_labels};
use crate::{Description, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Turns the content about the image's middle.
    ///
    /// Shapes keep their proportions in millimetres, also where pixels are not square. Each pixel keeps its
    /// place in space, so the direction turns. A volume turns about z. `border=0` fills the corners with zeros.
    ///
    /// ```
    /// let quarter_turn = cineflow::Rotate::new(90.0).expand(true);
    /// ```
    #[step("rotate", example = "rotate:angle=30,border=0")]
    pub struct Rotate {
        /// How far it turns, counterclockwise with row 0 at the top.
        angle: f64 = 0.0 => unit("degrees").range(-360.0, 360.0),
        /// Make the image as large as the turned one needs.
        pub expand: bool = false,
        /// How values between pixels are found.
        pub interpolation: Interpolation = Interpolation::Linear => choices(["nearest", "linear", "cubic"]),
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
        /// Keep each pixel's place in space; else the content moves there too.
        pub keep_place: bool = true,
    }
}

also_for_labels!(Rotate);

impl Rotate {
    /// Rotates by `angle` degrees.
    pub fn new(angle: f64) -> Self {
        Self::default().angle(angle)
    }
}

impl Process for Rotate {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let (sin, cos) = self.angle.to_radians().sin_cos();
        // Quarter turns then land exactly on pixels.
        let [sin, cos] = [sin, cos].map(|part| if self.angle % 90.0 == 0.0 { part.round() } else { part });
        let aspect = spec.geometry().spacing().map_or(1.0, |[x, y, _]| y / x);
        let (width, height) = (spec.width() as f64, spec.height() as f64);
        let [new_width, new_height] = match self.expand {
            true => [
                width * cos.abs() + height * aspect * sin.abs(),
                height * cos.abs() + width / aspect * sin.abs(),
            ]
            .map(|length| length.round().max(1.0)),
            false => [width, height],
        };
        let row = |x: f64, y: f64, length: f64| {
            [x, y, 0.0, (length - 1.0 - x * (new_width - 1.0) - y * (new_height - 1.0)) / 2.0]
        };
        let matrix = [row(cos, -sin * aspect, width), row(sin / aspect, cos, height), [0.0, 0.0, 1.0, 0.0]];
        let first = [(width - new_width) / 2.0, (height - new_height) / 2.0, 0.0];
        let extent = [new_width as usize, new_height as usize, spec.extent()[2]];
        let output = warp::turned(&spec, extent, matrix, self.keep_place, first);
        let kernel = warp::kernel(plan, ports.input, &output, matrix, self.interpolation, self.border)?;
        plan.compute(ports.output, output, kernel)
    }
}

use crate::nodes::toolkit::also_for_labels;
use crate::{
    Description, Error, FilterPorts, Geometry, Image, ImageSpec, Plan, Process, Result, Value, node,
};

node! {
    /// Says how far apart the pixels are, to calibrate an image.
    ///
    /// No pixel changes. A spacing that is left out stays as it is, or if it is unknown follows from `x` and
    /// the pixels' shape. It holds for the whole frame, in place of any regions.
    ///
    /// ```
    /// let calibrated = cineflow::Spacing::new(0.3, 0.25);
    /// ```
    #[step("spacing", example = "spacing:x=0.3,y=0.3")]
    pub struct Spacing {
        /// The distance from one column to the next.
        x: f64 => unit("mm").range(1e-9, 1e9),
        /// The distance from one row to the next.
        y: f64 => unit("mm").range(1e-9, 1e9),
        /// The distance from one slice to the next.
        pub z: f64 => unit("mm").range(1e-9, 1e9),
    }
}

also_for_labels!(Spacing);

impl Spacing {
    /// Sets the distances between columns and between rows, in millimetres.
    pub fn new(x: f64, y: f64) -> Self {
        Self::default().x(x).y(y)
    }

    fn calibrated(&self, spec: &ImageSpec) -> Result<Geometry> {
        let known = spec.geometry().spacing().or(self.x.map(|x| {
            [
                x,
                x * spec.geometry().pixel_aspect().unwrap_or(1.0),
                if spec.depth().is_some() { x } else { 1.0 },
            ]
        }));
        let [x, y, z] = known
            .ok_or_else(|| Error::parameter("x", Value::Unset, "the spacing in mm, as the image has none"))?;
        Ok(spec.geometry().with_spacing([self.x.unwrap_or(x), self.y.unwrap_or(y), self.z.unwrap_or(z)]))
    }
}

impl Process for Spacing {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let calibrated = spec.with_geometry(self.calibrated(&spec)?);
        plan.send(ports.output, image.viewed(calibrated))
    }
}

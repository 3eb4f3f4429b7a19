use super::warp::{self, Interpolation};
use crate::nodes::toolkit::also_for_labels;
use crate::{Description, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Changes the spacing, and with it the number of pixels.
    ///
    /// The new grid starts at the same outer corner, and has the whole number of pixels that comes nearest to
    /// covering the image. The input's spacing must be known.
    ///
    /// ```
    /// let square_pixels = cineflow::Resample::default();
    /// let coarse = cineflow::Resample::new(1.0);
    /// ```
    #[step("resample", example = "resample:x=2,interpolation=cubic")]
    pub struct Resample {
        /// The new spacing of columns; else the image's finest.
        x: f64 => unit("mm").range(1e-9, 1e9),
        /// The new spacing of rows; else that of columns.
        pub y: f64 => unit("mm").range(1e-9, 1e9),
        /// The new spacing of slices; else that of columns.
        pub z: f64 => unit("mm").range(1e-9, 1e9),
        /// How values between pixels are found.
        pub interpolation: Interpolation = Interpolation::Linear,
    }
}

also_for_labels!(Resample);

impl Resample {
    /// Resamples to this spacing along every axis, in millimetres.
    pub fn new(spacing: f64) -> Self {
        Self::default().x(spacing)
    }
}

impl Process for Resample {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let old = spec
            .spacing()
            .ok_or_else(|| plan.mismatch(ports.input, "a known spacing (put `spacing:x=,y=` before it)"))?;
        let x = self.x.unwrap_or(old.iter().copied().fold(f64::MAX, f64::min));
        let new = [x, self.y.unwrap_or(x), self.z.unwrap_or(x)];
        let steps = [0, 1, 2].map(|axis| old.get(axis).map_or(1.0, |old| new[axis] / old));
        let extent =
            [0, 1, 2].map(|axis| (spec.extent()[axis] as f64 / steps[axis]).round().max(1.0) as usize);
        warp::scale(plan, ports, extent, steps, self.interpolation)
    }
}

use crate::frame::ValueRange;
use crate::nodes::toolkit::kernels;
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Stretches a range of values from black to white.
    ///
    /// Values outside `level ± window / 2` saturate.
    ///
    /// ```
    /// let soft_tissue = cineflow::WindowLevel::new(400.0, 40.0);
    /// ```
    #[step("window-level", example = "window-level:window=120,level=130")]
    pub struct WindowLevel {
        /// The width of the range; else that of the frame's range.
        window: f64 => range(1e-30, 1e30),
        /// The middle of the range; else that of the frame's range.
        level: f64 => range(-1e30, 1e30),
        /// The result's type.
        pub to: DType = DType::U8,
    }
}

impl WindowLevel {
    /// Shows a `window` of values around `level`. Both are in the values of the image.
    pub fn new(window: f64, level: f64) -> Self {
        Self::default().window(window).level(level)
    }
}

impl Process for WindowLevel {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let range = match (self.window, self.level) {
            (Some(_), Some(_)) => ValueRange::of_type(spec.dtype()),
            (None, None) => plan.clipping_range(ports.input)?,
            _ => plan.range(ports.input)?,
        };
        let (window, level) =
            (self.window.unwrap_or(range.width()), self.level.unwrap_or(range.min().midpoint(range.max())));
        let kernel = Kernel::pixel(wgsl!("intensity/window_level.wgsl"))
            .parameter("least", (level - window / 2.0) as f32)
            .parameter("window", window as f32)
            .bind("value", ports.input);
        let output = spec.with_dtype(self.to).with_shades();
        plan.compute(ports.output, output, kernels::with_range(kernel, ValueRange::of_type(self.to)))
    }
}

use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Shows what has changed since an earlier frame.
    ///
    /// The result is `|frame − earlier|`, in the input's type. The first frame stands in for those before it,
    /// so its own result is zero.
    ///
    /// ```
    /// let with_sign = cineflow::FrameDifference::new(1).signed(true);
    /// ```
    #[step("frame-difference", example = "frame-difference:lag=3")]
    pub struct FrameDifference {
        /// How far back the earlier frame is.
        lag: u32 = 1 => unit("frames").range(1.0, 256.0),
        /// Keep the sign, as `f32`.
        pub signed: bool = false,
    }
}

impl FrameDifference {
    /// Compares each frame with the one that is `lag` frames earlier.
    pub fn new(lag: u32) -> Self {
        Self::default().lag(lag)
    }
}

impl Process for FrameDifference {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let now = plan.image(ports.input)?;
        let kernel = Kernel::pixel(wgsl!("temporal/frame_difference.wgsl"))
            .flag("IS_SIGNED", self.signed)
            .bind("now", now)
            .bind("earlier", plan.earlier(now, self.lag as usize)?);
        let spec = if self.signed { now.spec().with_dtype(DType::F32) } else { now.spec() };
        plan.compute(ports.output, spec.with_range(None), kernel)
    }
}

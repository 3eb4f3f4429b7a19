use crate::nodes::shader;
use crate::nodes::shared::{History, node};
use crate::{Context, DType, Description, FilterPorts, Image, ImageSpec, Kernel, Plan, Process, Result};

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
    state {
        history: History,
    }
}

impl FrameDifference {
    /// Against the frame so many before.
    pub fn new(lag: u32) -> Self {
        Self::default().lag(lag)
    }

    fn output(&self, input: &ImageSpec) -> ImageSpec {
        if self.signed { input.with_dtype(DType::F32) } else { *input }
    }
}

impl Process for FrameDifference {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        plan.declare(ports.output, self.output(&plan.spec(ports.input)?))
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let image = context.input(ports.input)?.into_data();
        self.history.push(context, image.clone(), self.lag as usize + 1);
        let kernel = Kernel::pixel(shader!("temporal/frame_difference.wgsl"))
            .flag("IS_SIGNED", self.signed)
            .bind("now", &image)
            .bind("earlier", self.history.before(self.lag as usize));
        let change = context.compute(self.output(image.spec()), kernel)?;
        context.send(ports.output, change)
    }

    fn reset(&mut self) {
        self.history = History::default();
    }

    fn history(&self) -> u64 {
        self.lag.into()
    }
}

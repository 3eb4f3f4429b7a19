use crate::nodes::toolkit::{checks, histogram};
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, ImageSpec, Kernel, Labels, Plan, Process, Result, node};

node! {
    /// Labels the bright pixels of one channel, by Otsu's threshold for each frame.
    ///
    /// The threshold parts the histogram into two classes whose means differ most for their sizes, and what
    /// lies above it gets 1. Types other than u8 are counted in 256 bins between the frame's extremes. A flat
    /// frame gets no label.
    ///
    /// ```
    /// let tissue = cineflow::Otsu::default();
    /// ```
    #[step("otsu", example = "gaussian:sigma=2 otsu")]
    pub struct Otsu {}
}

impl Process for Otsu {
    type Ports = FilterPorts<Image, Labels>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let levels = histogram::levels(plan, image)?;
        let counts = histogram::of_frame(plan, levels)?;
        let search = histogram::scanning(wgsl!("segmentation/otsu.wgsl"), counts)?;
        let first = plan.temporary(ImageSpec::new(1, 1, DType::F32), search)?;
        let kernel =
            Kernel::pixel(wgsl!("segmentation/from_bin.wgsl")).bind("level", levels).bind("first", first);
        plan.compute(ports.output, spec.with_dtype(DType::U8), kernel)
    }
}

use crate::nodes::toolkit::{checks, kernels};
use crate::nodes::wgsl;
use crate::{
    Array, Color, DType, Description, Image, Input, Kernel, Labels, Output, Plan, Process, Result, node,
    ports,
};

/// Wider outlines would take long to compile if their loop were written out.
const WIDEST_UNROLLED_OUTLINE: u32 = 3;

ports! {
    /// The ports of [`Overlay`].
    #[non_exhaustive]
    pub struct OverlayPorts {
        /// What is drawn on.
        image: Input<Image>,
        /// Labels of the same size.
        labels: Input<Labels>,
        /// The picture.
        output: Output<Image>,
    }
}

node! {
    /// Draws labels over an image, with outlines.
    ///
    /// The result is u8 RGB. The image runs from black to white as in the window, and label 0 is clear. An
    /// outline lies inside its region and is opaque.
    ///
    /// ```
    /// use cineflow::{Color, Overlay};
    ///
    /// let outlined_in_green = Overlay::new(0.0).outline(2).colors(vec![Color::rgb(0, 255, 0)]);
    /// ```
    #[step("overlay", example = "median:size=7 threshold:min=140 connected-components overlay:image=input")]
    pub struct Overlay {
        /// How much the labels cover the image.
        opacity: f64 = 0.3 => range(0.0, 1.0),
        /// The outlines' width.
        pub outline: u32 = 1 => unit("pixels").range(0.0, 32.0),
        /// The colors of labels 1, 2 and so on, which then repeat; else each gets a hue.
        pub colors: Vec<Color>,
    }
}

impl Overlay {
    /// Fills the labels with this opacity, from 0 to 1.
    pub fn new(opacity: f64) -> Self {
        Self::default().opacity(opacity)
    }
}

impl Process for Overlay {
    type Ports = OverlayPorts;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.image)?;
        checks::same_size(plan, ports.labels, &spec)?;
        let colors = self.colors.as_deref().unwrap_or_default();
        let table = Array::from_iter(colors.iter().chain([&Color::BLACK]).map(|color| color.word()));
        let kernel = Kernel::pixel(kernels::with_pixels(wgsl!("segmentation/overlay.wgsl"), &spec))
            .count("OUTLINE", self.outline as usize)
            .parameter("opacity", self.opacity as f32)
            .bind("image", ports.image)
            .bind("labels", ports.labels)
            .bind("table", &table);
        let kernel = if self.outline <= WIDEST_UNROLLED_OUTLINE { kernel.unrolled() } else { kernel };
        let range = plan.clipping_range(ports.image)?;
        plan.compute(
            ports.output,
            spec.with_dtype(DType::U8).with_channels(3).with_shades(),
            kernels::with_range(kernel, range),
        )
    }
}

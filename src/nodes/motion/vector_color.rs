use super::magnitude::lengths;
use crate::graph::Argument;
use crate::nodes::toolkit::moments;
use crate::nodes::wgsl;
use crate::{
    Array, DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, VectorField, node,
};

node! {
    /// Colors a vector field: the hue is the direction, and the brightness the length.
    ///
    /// The result is u8 RGB. Right is red, down yellow-green, left cyan and up violet. In a volume, z adds only
    /// to the length.
    ///
    /// ```
    /// let up_to_three_pixels = cineflow::VectorColor::default().max(3.0);
    /// ```
    #[step("vector-color", example = "gaussian:sigma=4 gradient vector-color")]
    pub struct VectorColor {
        /// The length that is brightest; else each frame's greatest.
        pub max: f64 => range(1e-30, 1e30),
    }
}

impl Process for VectorColor {
    type Ports = FilterPorts<VectorField, Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let summary: Argument = match self.max {
            Some(max) => (&Array::from_iter([max as f32; moments::SUMMARY])).into(),
            None => {
                let lengths = lengths(plan, image)?;
                moments::of_frame(plan, lengths)?.into()
            }
        };
        let kernel =
            Kernel::pixel(wgsl!("motion/vector_color.wgsl")).bind("v", image).bind("summary", summary);
        plan.compute(ports.output, spec.with_dtype(DType::U8).with_channels(3), kernel)
    }
}

use crate::frame::AnyImage;
use crate::nodes::toolkit::kernels;
use crate::{DType, Description, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Changes the element type and keeps the values.
    ///
    /// Nothing is rescaled. Values that the new type lacks round half to even, integers saturate, and NaN
    /// becomes 0. A note tells of values that saturate. Labels and vector fields become images.
    ///
    /// ```
    /// let to_float = cineflow::Cast::to(cineflow::DType::F32);
    /// ```
    #[step("cast", example = "cast:to=f32")]
    pub struct Cast {
        /// The new type.
        dtype: DType = DType::F32 => named("to"),
    }
}

impl Cast {
    /// Casts to this type.
    pub fn to(dtype: DType) -> Self {
        Self::default().dtype(dtype)
    }
}

impl Process for Cast {
    type Ports = FilterPorts<AnyImage, Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let image = plan.image(ports.input)?;
        let converted = kernels::saturated(plan, image, self.dtype)?;
        plan.send(ports.output, converted)
    }
}

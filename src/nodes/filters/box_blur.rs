use crate::nodes::toolkit::{Border, Planes, separable};
use crate::{Description, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Replaces each pixel with the mean of the square around it.
    ///
    /// In a volume it is a cube. Cost grows linearly with the size.
    ///
    /// ```
    /// let five_by_five = cineflow::BoxBlur::new(5);
    /// ```
    #[step("box", example = "box:size=7")]
    pub struct BoxBlur {
        /// The square's width.
        size: u32 = 3 => odd().unit("pixels").range(1.0, 601.0),
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

impl BoxBlur {
    /// Averages squares of `size` pixels a side, which is an odd number.
    pub fn new(size: u32) -> Self {
        Self::default().size(size)
    }
}

impl Process for BoxBlur {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let radius = self.size as usize / 2;
        let weights = vec![1.0 / f64::from(self.size); radius + 1];
        let blurred =
            Planes::filter(plan, image, separable::reach(radius, &spec), self.border, |plan, planes| {
                separable::filter(plan, planes, &vec![&weights[..]; spec.axes()], spec.dtype())
            })?;
        plan.send(ports.output, blurred)
    }
}

use super::pair::PairPorts;
use crate::nodes::wgsl;
use crate::{DType, Description, Kernel, Plan, Process, Result, node};

node! {
    /// Mixes two images of one size.
    ///
    /// The result is `(1 − weight) × input + weight × other`, in stored values. An image of one channel pairs
    /// with every channel of the other.
    ///
    /// ```
    /// let a_third_of_the_other = cineflow::Blend::new(0.33);
    /// ```
    #[step("blend", example = "colormap:name=inferno blend:weight=0.5")]
    pub struct Blend {
        /// The share of `other`.
        weight: f64 = 0.5 => range(0.0, 1.0),
        /// The result's type; else the input's.
        pub to: DType,
    }
}

impl Blend {
    /// Blends with this weight of the other image, from 0 to 1.
    pub fn new(weight: f64) -> Self {
        Self::default().weight(weight)
    }
}

impl Process for Blend {
    type Ports = PairPorts;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let kernel = Kernel::pixel(wgsl!("intensity/blend.wgsl")).parameter("weight", self.weight as f32);
        ports.compute(plan, kernel, self.to, true)
    }
}

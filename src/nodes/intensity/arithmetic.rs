use super::pair::PairPorts;
use crate::nodes::wgsl;
use crate::{DType, Description, Kernel, Plan, Process, Result, choices, node};

choices! {
    /// What [`Arithmetic`] does with the values `a` and `b`.
    pub enum Operation {
        /// `a + b`
        Add,
        /// `a − b`
        Subtract,
        /// `a × b`
        Multiply,
        /// `a / b`
        Divide,
        /// `|a − b|`
        Difference,
        /// The lesser.
        Min,
        /// The greater.
        Max,
    }
}

node! {
    /// Combines two images of one size, pixel by pixel.
    ///
    /// The result is `input` with `other`, so `subtract` gives `input − other`. An image of one channel
    /// pairs with every channel of the other. Dividing by zero gives 0.
    ///
    /// ```
    /// use cineflow::{Arithmetic, DType, Operation};
    ///
    /// let change = Arithmetic::new(Operation::Subtract).to(DType::I16);
    /// ```
    #[step("arithmetic", example = "gaussian:sigma=3 arithmetic:operation=difference")]
    pub struct Arithmetic {
        /// What is done with each pair; `difference` has no sign.
        operation: Operation = Operation::Add,
        /// The result's type; else the input's.
        pub to: DType,
    }
}

impl Arithmetic {
    /// Does this with each pair.
    pub fn new(operation: Operation) -> Self {
        Self::default().operation(operation)
    }
}

impl Process for Arithmetic {
    type Ports = PairPorts;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let kernel =
            Kernel::pixel(wgsl!("intensity/arithmetic.wgsl")).count("OPERATION", self.operation as usize);
        ports.compute(plan, kernel, self.to, matches!(self.operation, Operation::Min | Operation::Max))
    }
}

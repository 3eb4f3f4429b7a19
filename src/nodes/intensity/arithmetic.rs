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
    /// pairs with every channel of the other. Dividing by zero gives 0. Wide types do not pass through `f32`.
    /// A result that the type cannot hold saturates, and a note says so.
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

impl Operation {
    /// Its result in `arithmetic_exact.wgsl`.
    fn of_numbers(self) -> &'static str {
        match self {
            Self::Add => "add(a, b)",
            Self::Subtract => "subtract(a, b)",
            Self::Multiply => "multiply(a, b)",
            Self::Divide => "either(divide(a, b), b, is_zero(b))",
            Self::Difference => "absolute(subtract(a, b))",
            Self::Min => "lesser(a, b)",
            Self::Max => "greater(a, b)",
        }
    }

    /// Whether the integer type `to` is sure to hold every result for values of the types `a` and `b`.
    fn fits(self, [a, b, to]: [DType; 3]) -> bool {
        let [Some(a), Some(b), Some(to)] = [a, b, to].map(DType::integer_range) else { return false };
        let (least, most) = match self {
            Self::Add => (a.0 + b.0, a.1 + b.1),
            Self::Subtract => (a.0 - b.1, a.1 - b.0),
            Self::Multiply if a.0 == 0 && b.0 == 0 => (0, a.1.saturating_mul(b.1)),
            Self::Divide if b.0 == 0 => a,
            Self::Multiply | Self::Divide => return false,
            Self::Difference => (0, (a.1 - b.0).max(b.1 - a.0)),
            Self::Min => (a.0.min(b.0), a.1.min(b.1)),
            Self::Max => (a.0.max(b.0), a.1.max(b.1)),
        };
        to.0 <= least && most <= to.1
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
        let (a, b, operation) =
            (plan.spec(ports.input)?.dtype(), plan.spec(ports.other)?.dtype(), self.operation);
        let to = self.to.unwrap_or(a);
        // The sum or difference of two narrow integers is exact in f32.
        let has_more_digits =
            matches!(operation, Operation::Multiply | Operation::Divide) || a.is_float() || b.is_float();
        let kernel = if a.is_wide() || b.is_wide() || (to.is_wide() && has_more_digits) {
            Kernel::exact(
                wgsl!("intensity/arithmetic_exact.wgsl").define("RESULT", operation.of_numbers()),
                &["a", "b"],
            )
        } else {
            Kernel::pixel(wgsl!("intensity/arithmetic.wgsl")).count("OPERATION", operation as usize)
        };
        let kernel = if operation.fits([a, b, to]) { kernel } else { kernel.noting_clips() };
        ports.compute(plan, kernel, to, matches!(operation, Operation::Min | Operation::Max))
    }
}

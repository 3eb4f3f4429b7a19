use crate::frame::{Quantity, ValueRange};
use crate::{Description, Error, FilterPorts, Image, Plan, Process, Result, Value, node};

node! {
    /// Says what the values are, and which are black and white.
    ///
    /// No pixel changes. Later steps, windows and videos take their defaults from this range, and clip to it
    /// without a note. What is left out stays as it is.
    ///
    /// ```
    /// use cineflow::frame::Quantity;
    /// use cineflow::nodes::Values;
    ///
    /// let twelve_bits = Values::range(0.0, 4095.0);
    /// let power = Values::default().quantity(Quantity::Power);
    /// ```
    #[step("values", example = "values:min=60,max=180 colormap:name=viridis")]
    pub struct Values {
        /// The value of black; 0 if only `max` is given.
        pub min: f64 => range(-1e30, 1e30),
        /// The value of white.
        pub max: f64 => range(-1e30, 1e30),
        /// What the values are.
        pub quantity: Quantity,
    }
}

impl Values {
    /// Says that values run from `min` at black to `max` at white.
    pub fn range(min: f64, max: f64) -> Self {
        Self::default().min(min).max(max)
    }
}

impl Process for Values {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let image = plan.image(ports.input)?;
        let mut spec = image.spec();
        if let Some(quantity) = self.quantity {
            spec = spec.with_quantity(quantity).with_range(spec.range());
        }
        if self.min.or(self.max).is_some() {
            let min = self.min.unwrap_or(0.0);
            let max = self.max.or(spec.range().map(|range| range.max()));
            let range = max.and_then(|max| ValueRange::new(min, max)).map(ValueRange::chosen);
            spec = spec.with_range(range);
            if spec.range().is_none_or(|range| !range.is_chosen()) {
                let expected = format!(
                    "more than `min`, which is {min}, with values between them that {} holds",
                    spec.dtype()
                );
                return Err(Error::parameter("max", Value::from(max), expected));
            }
        }
        plan.send(ports.output, image.viewed(spec))
    }
}

use super::slow_time::nyquist_velocity;
use crate::frame::Quantity;
use crate::nodes::toolkit::{checks, kernels, moments};
use crate::nodes::wgsl;
use crate::{DType, Description, Image, Input, Kernel, Output, Plan, Process, Result, node, ports};

ports! {
    /// The ports of [`ColorFlow`].
    #[non_exhaustive]
    pub struct ColorFlowPorts {
        /// The velocity in m/s.
        velocity: Input<Image>,
        /// What decides where there is flow.
        power: Input<Image>,
        /// The B-mode picture, of the same size.
        image: Input<Image>,
        /// The picture with the flow.
        output: Output<Image>,
    }
}

node! {
    /// Paints velocity over a B-mode picture, where there is flow.
    ///
    /// Flow toward the probe runs from red to yellow, and away from blue to cyan. The result is u8 RGB; for a
    /// fan, put `scan-convert` after it. As a step after `doppler`, it takes the latest other picture.
    ///
    /// ```
    /// let slow_flow = cineflow::ColorFlow::default().max(0.1).floor(15.0);
    /// ```
    #[step("color-flow", example = "demodulate beamform envelope log-compress dynamic-range wall-filter:input=beamform doppler:smooth=5 color-flow")]
    pub struct ColorFlow {
        /// Flow shows where its power is within this of the frame's greatest.
        pub floor: f64 = 12.0 => unit("dB").range(0.0, 200.0),
        /// Slower flow is not shown.
        pub min: f64 = 0.0 => unit("m/s").range(0.0, 100.0),
        /// The speed of the palest colors; else the Nyquist velocity.
        pub max: f64 => unit("m/s").range(1e-6, 100.0),
    }
}

impl Process for ColorFlow {
    type Ports = ColorFlowPorts;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.image)?;
        for (port, quantity, needed) in
            [(ports.velocity, Quantity::Velocity, "velocity"), (ports.power, Quantity::Power, "power")]
        {
            checks::one_channel(plan, port)?;
            checks::same_size(plan, port, &spec)?;
            if ![Quantity::Unknown, quantity].contains(&plan.spec(port)?.quantity()) {
                return Err(plan.mismatch(port, format!("{needed} (put `doppler` right before it)")));
            }
        }
        if plan.spec(ports.image)?.quantity() != Quantity::Unknown {
            return Err(plan.mismatch(
                ports.image,
                "a picture (put `envelope log-compress dynamic-range` before the Doppler steps)",
            ));
        }
        let max = self.max.map_or_else(|| nyquist_velocity(&plan.spec(ports.velocity)?), Ok)?;
        let summary = moments::of_frame(plan, plan.image(ports.power)?)?;
        let kernel = Kernel::pixel(kernels::with_pixels(wgsl!("doppler/color_flow.wgsl"), &spec))
            .parameter("floor", 10f64.powf(-self.floor / 10.0) as f32)
            .parameter("min", self.min as f32)
            .parameter("max", max as f32)
            .bind("velocity", ports.velocity)
            .bind("power", ports.power)
            .bind("image", ports.image)
            .bind("summary", summary);
        let range = plan.clipping_range(ports.image)?;
        plan.compute(
            ports.output,
            spec.with_dtype(DType::U8).with_channels(3).with_shades(),
            kernels::with_range(kernel, range),
        )
    }
}

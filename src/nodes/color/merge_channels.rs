use crate::nodes::toolkit::checks;
use crate::nodes::wgsl;
use crate::{Description, Image, Input, Kernel, OptionalInput, Output, Plan, Process, Result, node, ports};

ports! {
    /// The ports of [`MergeChannels`].
    #[non_exhaustive]
    pub struct MergePorts {
        /// Red.
        first: Input<Image>,
        /// Green.
        second: Input<Image>,
        /// Blue.
        third: OptionalInput<Image>,
        /// Alpha.
        fourth: OptionalInput<Image>,
        /// An image with a channel for each input that is connected.
        output: Output<Image>,
    }
}

node! {
    /// Joins images of one channel into one of several.
    ///
    /// The inputs have one size and type, and are connected in order. Values are exact.
    ///
    /// ```
    /// let color = cineflow::Graph::new().add(cineflow::MergeChannels::default());
    /// let blue = color.third;
    /// ```
    #[step("merge-channels", example = "gamma:2 invert merge-channels:third=input")]
    pub struct MergeChannels {}
}

impl Process for MergeChannels {
    type Ports = MergePorts;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.first)?;
        if let (None, Some(fourth)) = (plan.present(ports.third), plan.present(ports.fourth)) {
            return Err(plan.mismatch(fourth, "to wait until `third` is connected"));
        }
        let inputs =
            [Some(ports.first), Some(ports.second), plan.present(ports.third), plan.present(ports.fourth)];
        let names = &["a", "b", "c", "d"][..inputs.iter().flatten().count()];
        let arguments: Vec<_> = names.iter().map(|name| format!("{name}: a_exact")).collect();
        let wgsl = wgsl!("color/merge_channels.wgsl").define("ARGUMENTS", arguments.join(", "));
        // A 64-bit pixel is an array even if it has one channel.
        let first = if spec.dtype().size() == 8 { "[0]" } else { "" };
        let channels: Vec<_> = names.iter().map(|name| format!("{name}{first}")).collect();
        let mut kernel = Kernel::pixel(wgsl.define("CHANNELS", channels.join(", ")));
        for (name, input) in names.iter().zip(inputs.into_iter().flatten()) {
            checks::one_channel(plan, input)?;
            checks::same_size(plan, input, &spec)?;
            if plan.spec(input)?.dtype() != spec.dtype() {
                return Err(plan.mismatch(
                    input,
                    format!("{0} like `first` (put `cast:to={0}` before it)", spec.dtype()),
                ));
            }
            kernel = kernel.bind(name, input);
        }
        plan.compute(ports.output, spec.with_channels(names.len()), kernel)
    }
}

use std::marker::PhantomData;

use crate::nodes::shader;
use crate::{Description, FilterPorts, Image, Kernel, Kind, Labels, Parameter, Plan, Process, Result};

const AXES: [&str; 3] = ["x", "y", "z"];

/// Mirrors the pixels along one axis. Values are copied exactly.
///
/// Spacing, origin and direction are kept, so the content is mirrored in space too.
///
/// ```
/// let left_to_right = cineflow::Flip::x();
/// let upside_down_mask = cineflow::Flip::y().labels();
/// ```
pub struct Flip<K = Image> {
    axis: String,
    kind: PhantomData<fn() -> K>,
}

impl Flip {
    /// Swaps left and right.
    pub fn x() -> Self {
        Self { axis: "x".into(), kind: PhantomData }
    }

    /// Swaps top and bottom.
    pub fn y() -> Self {
        Self { axis: "y".into(), kind: PhantomData }
    }

    /// Reverses a volume's slices.
    pub fn z() -> Self {
        Self { axis: "z".into(), kind: PhantomData }
    }

    /// The same flip, for labels.
    pub fn labels(self) -> Flip<Labels> {
        Flip { axis: self.axis, kind: PhantomData }
    }
}

impl<K: Kind> Process for Flip<K> {
    type Ports = FilterPorts<K>;

    fn describe(&self) -> Description<Self> {
        Description::new("flip", "Mirrors an image, or labels, along one axis").parameter(
            Parameter::new("axis", "x swaps left and right", |node: &mut Self| &mut node.axis).choices(AXES),
        )
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        if self.axis == "z" && spec.depth().is_none() {
            return Err(plan.mismatch(ports.input, "a volume to flip along z"));
        }
        let axis = AXES.iter().position(|axis| *axis == self.axis).unwrap_or_default() as u32;
        plan.compute(
            ports.output,
            spec,
            Kernel::remap(shader!("geometry/flip.wgsl")).constant("AXIS", axis).bind("image", ports.input),
        )
    }
}

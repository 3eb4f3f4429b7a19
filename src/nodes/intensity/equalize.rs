use super::tone_curves;
use crate::nodes::toolkit::histogram;
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Spreads each frame's values so that every brightness is about equally common.
    ///
    /// For u8 it is within one level of OpenCV's `equalizeHist`. Other types are counted in 256 bins between
    /// the frame's extremes, and the result runs from black to white. Of a color image only the luma changes.
    ///
    /// ```
    /// let even = cineflow::Equalize::default();
    /// ```
    #[step("equalize", example = "equalize")]
    pub struct Equalize {}
}

impl Process for Equalize {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let even = tone_curves::apply(plan, ports.input, None, |plan, levels| {
            let counts = histogram::of_frame(plan, levels)?;
            let kernel = histogram::scanning(wgsl!("intensity/equalize.wgsl"), counts)?
                .flag("IS_CONTINUOUS", spec.dtype() != DType::U8);
            plan.temporary(counts.spec().with_dtype(DType::F32), kernel)
        })?;
        plan.send(ports.output, even)
    }
}

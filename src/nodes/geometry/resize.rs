use super::warp::{self, Interpolation};
use crate::nodes::toolkit::{Axis, also_for_labels};
use crate::{Description, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Changes the number of pixels.
    ///
    /// The image covers the same space, so its spacing and origin follow. With just one of `width` and
    /// `height`, the other keeps the proportions. Cubic is the Catmull-Rom spline.
    ///
    /// ```
    /// use cineflow::{Interpolation, Resize};
    ///
    /// let for_a_network = Resize::new(256, 256);
    /// let half = Resize::default().scale(0.5).interpolation(Interpolation::Area);
    /// ```
    #[step("resize", example = "resize:width=90,interpolation=area")]
    pub struct Resize {
        /// The new width.
        pub width: u32 => unit("pixels").range(1.0, 65536.0),
        /// The new height.
        pub height: u32 => unit("pixels").range(1.0, 65536.0),
        /// A volume's new depth.
        pub depth: u32 => unit("pixels").range(1.0, 65536.0),
        /// What every length that is not given is multiplied by.
        pub scale: f64 => range(0.001, 1000.0),
        /// How values between pixels are found.
        pub interpolation: Interpolation = Interpolation::Linear,
    }
}

also_for_labels!(Resize);

impl Resize {
    /// Resizes to this many pixels.
    pub fn new(width: u32, height: u32) -> Self {
        Self::default().width(width).height(height)
    }
}

impl Process for Resize {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        if self.depth.is_some() {
            Axis::Z.of(plan, ports.input)?;
        }
        let (old, given) = (spec.extent().map(|length| length as f64), [self.width, self.height, self.depth]);
        let in_plane = self.scale.or((0..2).find_map(|axis| Some(f64::from(given[axis]?) / old[axis])));
        let scales = [in_plane, in_plane, self.scale.filter(|_| spec.depth().is_some())];
        let new = [0, 1, 2].map(|axis| {
            given[axis].map_or((old[axis] * scales[axis].unwrap_or(1.0)).round().max(1.0), f64::from)
        });
        warp::scale(
            plan,
            ports,
            new.map(|length| length as usize),
            [0, 1, 2].map(|axis| old[axis] / new[axis]),
            self.interpolation,
        )
    }
}

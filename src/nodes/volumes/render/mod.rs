//! `render-volume`, with its ray caster.

mod rays;
mod transfer;

pub use self::rays::RayCaster;
use self::rays::Voxels;
use super::viewpoint::Viewpoint;
use crate::graph::Numbers;
use crate::nodes::toolkit::checks;
use crate::nodes::wgsl;
use crate::{
    Color, Description, FilterPorts, Image, ImageOrLabels, Kernel, Labels, Plan, Process, Result, choices,
    node,
};

choices! {
    /// What a ray shows of the values that it passes.
    pub enum Rendering {
        /// All of them, each in front of the next, as in a cloud.
        Blend,
        /// The greatest.
        Maximum,
        /// The first that is above a level, as an opaque surface.
        Surface,
    }
}

node! {
    /// Draws a volume, or labels, as a camera sees it.
    ///
    /// The result is u8 RGB. The camera starts at the patient's front, with x to the right and z up, and the whole
    /// volume fits the picture. Spacing and direction are honored; without a spacing, lengths count voxels.
    /// Values up to `min` are clear, and opacity rises from there to `max`. For more control, `transfer` has a row
    /// for each point of a transfer function. Labels and volumes of colors are drawn in their own colors.
    /// Put `as-labels` before it for a mask from a file, whose 1 would else be clear.
    ///
    /// ```
    /// use cineflow::{RenderVolume, Rendering};
    ///
    /// let cut_open = RenderVolume::default().azimuth(60.0).clip_normal([0.0, -1.0, 0.0]);
    /// let bone = RenderVolume::new(Rendering::Surface).min(180.0);
    /// ```
    #[step("render-volume", example = "render-volume:elevation=-60")]
    pub struct RenderVolume {
        /// What a ray shows; else `blend`, or for labels `surface`.
        pub mode: Rendering,
        /// How far the camera has moved around to the right.
        pub azimuth: f64 = 30.0 => unit("degrees").range(-360.0, 360.0),
        /// How far it has then moved up. At -90 and an azimuth of 0, x runs right and y down.
        pub elevation: f64 = 20.0 => unit("degrees").range(-180.0, 180.0),
        /// How many times as large the volume is shown.
        pub zoom: f64 = 1.0 => range(0.1, 100.0),
        /// The angle that the picture's shorter side spans before zooming. With 0 the rays are parallel.
        pub perspective: f64 = 0.0 => unit("degrees").range(0.0, 120.0),
        /// The point that the camera looks at; else the volume's middle.
        pub center: [f64; 3] => unit("mm"),
        /// The greatest clear value, and the level of `surface`; else a quarter up the range, or for `maximum` its start.
        pub min: f64,
        /// The value with the last color and the full opacity; else the end of the range.
        pub max: f64,
        /// How much one voxel of `max` hides; else 0.5, or for `maximum` 1. A `surface` is always opaque.
        pub opacity: f64 => range(0.0, 1.0),
        /// The colors from `min` to `max`, or those of labels 1, 2 and so on.
        pub colors: Vec<Color>,
        /// In place of the four above, 2 to 16 rows of a value and its red, green, blue and opacity from 0 to 1.
        pub transfer: Numbers,
        /// How strongly a light at the camera shades surfaces.
        pub shading: f64 = 1.0 => range(0.0, 1.0),
        /// Cuts away the side of a plane that this points to.
        pub clip_normal: [f64; 3],
        /// A point of that plane; else the volume's middle.
        pub clip_point: [f64; 3] => unit("mm"),
        /// The distance between a ray's samples. A longer one is faster, and may miss thin things.
        pub step: f64 = 0.5 => unit("voxels").range(0.1, 8.0),
        /// The picture's width.
        pub width: u32 = 512 => unit("pixels").range(1.0, 8192.0),
        /// The picture's height; else its width.
        pub height: u32 => unit("pixels").range(1.0, 8192.0),
        /// The color behind the volume; else black.
        pub background: Vec<Color>,
    }
}

impl RenderVolume {
    /// Draws in this mode.
    pub fn new(mode: Rendering) -> Self {
        Self::default().mode(mode)
    }
}

impl Clone for RenderVolume {
    fn clone(&self) -> Self {
        Self {
            colors: self.colors.clone(),
            transfer: self.transfer.clone(),
            background: self.background.clone(),
            ..*self
        }
    }
}

impl Process for RenderVolume {
    type Ports = FilterPorts<ImageOrLabels, Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        checks::volume(plan, ports.input)?;
        if spec.channels() == 2 {
            return Err(plan.mismatch(ports.input, "one channel, or colors (put `channel` before it)"));
        }
        let voxels = match plan.carries::<Labels>(ports.input) {
            true => Voxels::Labels,
            false => Voxels::Values(plan.range(ports.input)?),
        };
        let caster = RayCaster::prepared(spec, ports.input.into(), voxels, |spec, kernel| {
            plan.temporary(spec, kernel).map(Into::into)
        })?;

        let size = [self.width, self.height.unwrap_or(self.width)].map(|side| side as usize);
        let mut view = Viewpoint::around(&spec, size)
            .turned(self.azimuth, self.elevation)
            .with_perspective(self.perspective)
            .zoomed(self.zoom);
        view.center = self.center.unwrap_or(view.center);
        let picture = plan.temporary(RayCaster::picture(&view), caster.kernel(self, &view, None)?)?;

        let background = self.background.iter().flatten().next().unwrap_or(&Color::BLACK);
        let kernel =
            Kernel::pixel(wgsl!("volumes/on_background.wgsl")).parameter("background", background.word());
        let output = picture.spec().with_channels(3).unplaced().with_shades();
        plan.compute(ports.output, output, kernel.bind_stored("picture", picture))
    }
}

//! The node that draws the views for each frame, without a window.

use super::scene::Scene;
use super::target::{Target, rgb};
use crate::graph::TapPorts;
use crate::{Context, Description, Gpu, Plan, Process, Result};

/// A node that sends its pictures, or a sink that leaves them in the application's texture.
pub(super) struct Offscreen<const SENDS: bool> {
    scene: Scene,
    size: [u32; 2],
    texture: Option<wgpu::Texture>,
    target: Option<Target>,
}

impl<const SENDS: bool> Offscreen<SENDS> {
    pub fn new(scene: Scene, size: [u32; 2], texture: Option<wgpu::Texture>) -> Self {
        Self { scene, size, texture, target: None }
    }
}

impl<const SENDS: bool> Process for Offscreen<SENDS> {
    type Ports = TapPorts<SENDS>;

    fn describe(&self) -> Description<Self> {
        let description = Description::new("render", "Draws views");
        if SENDS { description } else { description.view() }
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        if let Some(texture) = self.texture.as_ref().filter(|_| self.target.is_none()) {
            self.target = Some(Target::of_application(&Gpu::current()?, texture)?);
        }
        ports.output.map_or(Ok(()), |output| plan.declare(output, rgb(self.size)))
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let is_left_over = self.scene.traces.are_left_over(&context.inputs);
        self.scene.update(context.stamp(), std::mem::take(&mut context.inputs));
        let gpu = context.device.recorder()?.gpu().clone();
        context.flush()?;
        let target = self.target.take().map_or_else(|| Target::new(&gpu, self.size), Ok)?;
        let target = self.target.insert(target);
        match ports.output {
            // There is one picture for each frame.
            Some(_) if is_left_over => Ok(()),
            Some(output) => context.send(output, target.picture(&mut self.scene)?),
            None => target.draw(&mut self.scene),
        }
    }
}

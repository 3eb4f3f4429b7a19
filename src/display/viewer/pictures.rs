//! All that is made of a scene's frames before its panes are laid out. What has not changed is kept.

use std::collections::HashMap;

use egui_wgpu::Renderer;

use super::panes::{FACING, Pane, Sight};
use super::picture::{Look, Picture, Subject, fitting_range};
use super::scene::Scene;
use super::space::Space;
use super::tensors;
use super::volumes::Outline;
use crate::{Gpu, Labels, Result, VectorField};

#[derive(Default)]
pub(super) struct Pictures {
    /// These two are by their pane and the number of their layer.
    pub layers: HashMap<(Pane, usize), Picture>,
    pub outlines: HashMap<(Pane, usize), Outline>,
    /// These are by the number of their view.
    pub spaces: HashMap<usize, Space>,
}

impl Pictures {
    /// The lowest layer that has a picture, which the others are aligned with.
    pub fn base(&self, scene: &Scene, pane: Pane) -> Option<(usize, &Picture)> {
        (0..scene.views.get(pane.view)?.layers.len())
            .find_map(|layer| Some((layer, self.layers.get(&(pane, layer))?)))
    }

    /// Makes the pictures that are new, or whose layers or planes have changed.
    pub fn refresh(&mut self, gpu: &Gpu, renderer: &mut Renderer, scene: &mut Scene) -> Result<()> {
        scene.follow_views(gpu)?;
        let mut old = std::mem::take(self);
        for view in 0..scene.views.len() {
            scene.anchor(view);
            fit_ranges(gpu, scene, view)?;
            for pane in scene.panes(view) {
                if pane.sight == Sight::Space {
                    let space = old.spaces.remove(&view).map_or_else(|| Space::new(gpu, renderer), Ok)?;
                    self.spaces.entry(view).or_insert(space).prepare(gpu, renderer, scene, view)?;
                    continue;
                }
                for place in (0..scene.views[view].layers.len()).map(|layer| (pane, layer)) {
                    let picture = picture(gpu, renderer, scene, place, &mut old)?;
                    self.layers.extend(picture.map(|picture| (place, picture)));
                    self.outlines.extend(outline(scene, place, &mut old).map(|outline| (place, outline)));
                }
            }
        }
        old.layers.values_mut().for_each(|picture| picture.release(renderer));
        old.spaces.values_mut().for_each(|space| space.release(renderer));
        Ok(())
    }
}

/// Gives a window to each layer of images that has none yet.
fn fit_ranges(gpu: &Gpu, scene: &mut Scene, view: usize) -> Result<()> {
    for index in 0..scene.views[view].layers.len() {
        let layer = &scene.views[view].layers[index];
        let is_due = layer.range.is_none() && look(scene, layer) == Look::Image;
        if let Some((frame, _)) = scene.image(layer).filter(|(frame, _)| is_due && is_drawn(gpu, frame)) {
            scene.views[view].layers[index].range = fitting_range(&frame)?;
        }
    }
    Ok(())
}

/// Channel data may be too large to show.
fn is_drawn(gpu: &Gpu, image: &crate::Image) -> bool {
    gpu.check_fits(image.storage().len()).is_ok() && !tensors::is_plotted(image.spec())
}

fn look(scene: &Scene, layer: &crate::Layer) -> Look {
    match () {
        () if scene.is::<Labels>(layer) => Look::Labels,
        () if scene.is::<VectorField>(layer) => Look::Arrows,
        () => Look::Image,
    }
}

fn picture(
    gpu: &Gpu,
    renderer: &mut Renderer,
    scene: &Scene,
    place @ (pane, index): (Pane, usize),
    old: &mut Pictures,
) -> Result<Option<Picture>> {
    let layer = &scene.views[pane.view].layers[index];
    let Some((frame, number)) = scene.image(layer).filter(|(frame, _)| is_drawn(gpu, frame)) else {
        return Ok(None);
    };
    let plane = match (pane.sight, scene.volume(pane.view), scene.voxels(layer)) {
        (Sight::Plane(across), Some(base), Some(own)) => {
            match own.plane_over(&base, across, scene.crosshair(pane.view, &base)) {
                None => return Ok(None),
                plane => plane,
            }
        }
        // An image over a volume lies on the plane that stands as it does.
        (Sight::Plane(across), ..) if across != FACING => return Ok(None),
        _ => None,
    };
    let subject = Subject { number, layer: layer.clone(), plane };
    Picture::of(gpu, renderer, &frame, subject, look(scene, layer), old.layers.remove(&place)).map(Some)
}

fn outline(scene: &Scene, place @ (pane, index): (Pane, usize), old: &mut Pictures) -> Option<Outline> {
    let Sight::Plane(across) = pane.sight else { return None };
    let layer = &scene.views[pane.view].layers[index];
    let (mesh, volume) = (scene.mesh(layer)?, scene.volume(pane.view)?);
    if !volume.can_place(&mesh) {
        return None;
    }
    let numbers = [scene.frame(layer)?.1, scene.frame(scene.lowest_image(pane.view)?)?.1];
    let made_for = (numbers, volume.plane(across, scene.crosshair(pane.view, &volume)));
    let kept = old.outlines.remove(&place).filter(|outline| outline.made_for == made_for);
    kept.or_else(|| Some(Outline::new(&mesh, &volume, made_for)))
}

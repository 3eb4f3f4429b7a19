//! Makes the picture of a 3D pane, and keeps it while nothing in it changes.

use std::collections::HashMap;

use egui::TextureId;
use egui_wgpu::Renderer;

use super::solids::{self, Rasterizer, Shape, Solid};
use crate::display::textures;
use crate::display::viewer::picture::{Look, Picture, Subject, fitting_range, table};
use crate::display::viewer::scene::Scene;
use crate::display::viewer::volumes::Voxels;
use crate::frame::{PixelMap, ValueRange};
use crate::nodes::{RayCaster, RenderVolume, Rendering, Viewpoint};
use crate::{
    Color, DType, Gpu, Image, ImageSpec, Kernel, Labels, Layer, Mesh, Result, VectorField, include_wgsl,
};

const LABEL: &str = "a 3D pane";
const UNPLACED: &str = "has no known place in this volume";
/// The voxels between a ray's samples while the user drags.
const ROUGH_STEP: f64 = 1.5;
/// Rays stop so many voxels in front of a sweep's frame, whose own voxels would else veil it.
const CLEARANCE: f64 = 1.5;
/// A volume's opacity unless its layer has one, if a mesh lies in it, and if it is labels over another.
const OPACITY_AROUND_MESHES: f64 = 0.35;
const OPACITY_OF_OVERLAYS: f64 = 0.7;
/// The ray caster gets a color table as so many colors, which are evenly spaced among its 256.
const COLOR_STOPS: usize = 16;

/// From where a pane wants its picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Order {
    pub viewpoint: Viewpoint,
    pub is_rough: bool,
}

/// All that a picture depends on.
#[derive(PartialEq)]
struct Contents {
    order: Order,
    /// Each layer, with its frame's number in the scene.
    layers: Vec<(Layer, Option<u64>)>,
    sheet: Option<(Subject, PixelMap)>,
}

/// The frame that a sweep has just inserted.
pub(super) struct Sheet {
    picture: Picture,
    /// The way from the picture, as the square from 0 to 1, to space.
    to_space: PixelMap,
}

struct Caster {
    /// The volume's number in the scene, and its range.
    made_for: (u64, Option<ValueRange>),
    caster: RayCaster,
}

pub struct Space {
    /// It stays the same when the texture is replaced, so a pane can be laid out before its picture is made.
    pub(super) id: TextureId,
    pub(super) order: Option<Order>,
    pub(super) sheet: Option<Sheet>,
    /// Why layers are left out.
    pub notes: Vec<String>,
    texture: wgpu::Texture,
    contents: Option<Contents>,
    casters: HashMap<usize, Caster>,
    rasterizer: Option<Rasterizer>,
}

impl Sheet {
    pub fn corners(&self) -> [[f64; 3]; 4] {
        [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|[x, y]| self.to_space.source_of([x, y, 0.0]))
    }
}

fn new_texture(gpu: &Gpu, size: [u32; 2]) -> Result<(wgpu::Texture, wgpu::TextureView)> {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let texture = textures::new_rgba(gpu, LABEL, size, usage)?;
    let view = texture.create_view(&Default::default());
    Ok((texture, view))
}

/// The volume of a layer, or why it cannot be ray cast. A layer that is no volume gives `None`.
fn castable<'a>(scene: &'a Scene, layer: &Layer, base: &Voxels) -> Option<Result<&'a Image, &'static str>> {
    let image = scene.frame(layer)?.0.image()?;
    let volume = Voxels::of(image.spec())?;
    let shares_space = match (volume.is_in_millimetres(), base.is_in_millimetres()) {
        (true, true) => true,
        (false, false) => volume.spec.extent() == base.spec.extent(),
        _ => false,
    };
    Some(match () {
        () if scene.is::<VectorField>(layer) || image.spec().channels() == 2 => Err("holds vectors"),
        () if !shares_space => Err(UNPLACED),
        () => Ok(image),
    })
}

/// The mesh of a layer, or why it is not drawn. A layer that is no mesh gives `None`.
fn drawable(
    gpu: &Gpu,
    scene: &Scene,
    layer: &Layer,
    base: Option<&Voxels>,
) -> Option<Result<Mesh, &'static str>> {
    Some(match scene.mesh(layer)? {
        mesh if mesh.is_empty() => Err("is empty"),
        mesh if base.is_some_and(|base| !base.can_place(&mesh)) => Err(UNPLACED),
        mesh if !solids::fits(gpu, &mesh) => Err("has more triangles than this device can draw"),
        mesh => Ok(mesh),
    })
}

/// The ray caster's settings for a layer.
fn look_of(layer: &Layer, is_labels: bool, is_rough: bool) -> Result<RenderVolume> {
    let mut look = RenderVolume::default();
    if let Some(rendering) = layer.rendering {
        look = look.mode(rendering);
    }
    let transfer = layer.transfer.as_ref().filter(|_| !is_labels);
    let level =
        layer.range.filter(|_| !is_labels && transfer.is_none()).map(|[least, most]| least.midpoint(most));
    if let (Some(Rendering::Surface), Some(level)) = (layer.rendering, level) {
        look = look.min(level);
    }
    let has_table = layer.colormap.as_deref().is_some_and(|name| !["gray", "grey"].contains(&name));
    if let Some(transfer) = transfer {
        look = look.transfer(transfer.clone());
    } else if !layer.colors.is_empty() {
        look = look.colors(layer.colors.clone());
    } else if has_table && !is_labels {
        let table = table(layer)?;
        let color = |word: &u32| {
            let [red, green, blue, _] = word.to_le_bytes();
            Color::rgb(red, green, blue)
        };
        look =
            look.colors(table.0.read::<u32>()?.iter().step_by(255 / (COLOR_STOPS - 1)).map(color).collect());
    }
    Ok(if is_rough { look.step(ROUGH_STEP) } else { look })
}

impl Space {
    pub fn new(gpu: &Gpu, renderer: &mut Renderer) -> Result<Self> {
        let (texture, view) = new_texture(gpu, [1, 1])?;
        Ok(Self {
            id: renderer.register_native_texture(&gpu.0.device, &view, wgpu::FilterMode::Linear),
            order: None,
            sheet: None,
            notes: Vec::new(),
            texture,
            contents: None,
            casters: HashMap::new(),
            rasterizer: None,
        })
    }

    pub fn release(&mut self, renderer: &mut Renderer) {
        renderer.free_texture(&self.id);
        self.sheet.iter_mut().for_each(|sheet| sheet.picture.release(renderer));
    }

    /// Makes what the pane needs before it is laid out.
    pub fn prepare(&mut self, gpu: &Gpu, renderer: &mut Renderer, scene: &Scene, view: usize) -> Result<()> {
        let base = scene.volume(view);
        let note = |layer: &Layer| {
            let problem = match drawable(gpu, scene, layer, base.as_ref()) {
                Some(mesh) => mesh.err()?,
                None => castable(scene, layer, base.as_ref()?)?.err()?,
            };
            Some(format!("{} {problem}", scene.tap(layer)?.name))
        };
        self.notes = scene.views[view].layers.iter().filter_map(note).collect();
        self.prepare_sheet(gpu, renderer, scene, view)
    }

    fn prepare_sheet(
        &mut self,
        gpu: &Gpu,
        renderer: &mut Renderer,
        scene: &Scene,
        view: usize,
    ) -> Result<()> {
        let mut before = self.sheet.take().map(|sheet| sheet.picture);
        let inserted = scene.views[view].layers.iter().find_map(|layer| {
            let (own, pose) = scene.inserted(layer)?;
            Some((layer, scene.image(&own)?, own, pose))
        });
        let Some((result, (frame, number), mut layer, pose)) = inserted else {
            before.iter_mut().for_each(|picture| picture.release(renderer));
            return Ok(());
        };
        let look = if scene.is::<Labels>(&layer) { Look::Labels } else { Look::Image };
        let is_alike =
            scene.image(result).is_some_and(|(volume, _)| volume.spec().dtype() == frame.spec().dtype());
        if is_alike && scene.is::<Labels>(result) == (look == Look::Labels) {
            layer = Layer { source: layer.source, opacity: None, ..result.clone() };
        }
        if look == Look::Image && layer.range.is_none() {
            let kept = before.as_ref().and_then(|picture| picture.subject.layer.range);
            layer.range = kept.map_or_else(|| fitting_range(&frame), |range| Ok(Some(range)))?;
        }
        let picture =
            Picture::of(gpu, renderer, &frame, Subject { number, layer, plane: None }, look, before)?;
        let size = [picture.spec.width() as f64, picture.spec.height() as f64, 1.0];
        let to_space = pose.then(&picture.reindex.map()).then(&PixelMap::grid([-0.5, -0.5, 0.0], size));
        self.sheet = Some(Sheet { picture, to_space });
        Ok(())
    }

    /// Makes the picture that the pane has ordered, unless the texture holds it already.
    pub fn render(&mut self, gpu: &Gpu, renderer: &mut Renderer, scene: &Scene, view: usize) -> Result<()> {
        let Some((order, own)) = self.order.take().zip(scene.views.get(view)) else { return Ok(()) };
        let numbered = |layer: &Layer| {
            let is_solid = |_: &_| scene.mesh(layer).is_some() || scene.voxels(layer).is_some();
            (layer.clone(), scene.frame(layer).filter(is_solid).map(|(_, number)| *number))
        };
        let contents = Some(Contents {
            order,
            layers: own.layers.iter().map(numbered).collect(),
            sheet: self.sheet.as_ref().map(|sheet| (sheet.picture.subject.clone(), sheet.to_space)),
        });
        if contents == self.contents {
            return Ok(());
        }
        let [width, height] = order.viewpoint.size;
        let size = [width as u32, height as u32];
        if size != [self.texture.width(), self.texture.height()] {
            let (texture, view) = new_texture(gpu, size)?;
            renderer.update_egui_texture_from_wgpu_texture(
                &gpu.0.device,
                &view,
                wgpu::FilterMode::Linear,
                self.id,
            );
            self.texture = texture;
        }
        let mut picture = self.compose(gpu, scene, view, order, true)?;
        if self.sheet.is_some() {
            let whole = self.compose(gpu, scene, view, Order { is_rough: true, ..order }, false)?;
            let kernel = Kernel::pixel(include_wgsl!("../../../../shaders/display/show_through.wgsl"));
            picture = kernel.bind("framed", &picture).bind("whole", &whole).run(*whole.spec())?;
        }
        textures::write_padded(&mut textures::recorder(gpu, LABEL), &picture, &self.texture)?;
        self.contents = contents;
        Ok(())
    }

    /// Lays the view's volumes over its meshes and, if it `has_sheet`, over the sweep's frame.
    fn compose(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        view: usize,
        order: Order,
        has_sheet: bool,
    ) -> Result<Image> {
        let [width, height] = order.viewpoint.size;
        let spec = ImageSpec::new(width, height, DType::U8).with_channels(4);
        let (solids, depths) = match self.draw_solids(gpu, scene, view, &order.viewpoint, has_sheet)? {
            Some([colors, depths]) => (colors, Some(depths)),
            None => (Kernel::pixel("fn pixel() -> vec4<f32> { return vec4(0.0); }").run(spec)?, None),
        };
        let over = Kernel::pixel(include_wgsl!("../../../../shaders/display/over.wgsl"));
        self.cast(scene, view, order, depths.as_ref())?.into_iter().try_fold(
            solids,
            |back, (front, opacity)| {
                over.clone()
                    .parameter("opacity", opacity as f32)
                    .bind("front", &front)
                    .bind("back", &back)
                    .run(spec)
            },
        )
    }

    /// The colors and the depths of the view's meshes and of the sweep's frame, if it has any.
    fn draw_solids(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        view: usize,
        viewpoint: &Viewpoint,
        has_sheet: bool,
    ) -> Result<Option<[Image; 2]>> {
        let (layers, base) = (&scene.views[view].layers, scene.volume(view));
        let meshes: Vec<_> = layers.iter().map(|layer| drawable(gpu, scene, layer, base.as_ref())).collect();
        let mut solids = Vec::new();
        for (index, (layer, mesh)) in layers.iter().zip(&meshes).enumerate() {
            let Some(Ok(mesh)) = mesh else { continue };
            let (color, opacity) =
                (scene.mesh_color(view, index), layer.opacity.unwrap_or(1.0).clamp(0.0, 1.0));
            let to_space = Voxels::mesh_to_space(base.as_ref(), mesh);
            solids.push(Solid { layer: index, shape: Shape::Mesh { mesh, color, opacity }, to_space });
        }
        if let Some(sheet) = self.sheet.as_ref().filter(|_| has_sheet)
            && let Some((picture, _)) = &sheet.picture.texture
        {
            let spacing = base.and_then(|base| base.spec.geometry().spacing()).unwrap_or_default();
            let shape =
                Shape::Sheet { picture, clearance: CLEARANCE * spacing.into_iter().fold(0.0, f64::max) };
            solids.push(Solid { layer: layers.len(), shape, to_space: sheet.to_space });
        }
        if solids.is_empty() {
            return Ok(None);
        }
        let rasterizer = self.rasterizer.take().map_or_else(|| Rasterizer::new(gpu), Ok)?;
        self.rasterizer.insert(rasterizer).draw(gpu, solids, viewpoint).map(Some)
    }

    /// A picture and an opacity for each of the view's volumes, the lowest first.
    fn cast(
        &mut self,
        scene: &Scene,
        view: usize,
        order: Order,
        depths: Option<&Image>,
    ) -> Result<Vec<(Image, f64)>> {
        let (mut old, mut pictures) = (std::mem::take(&mut self.casters), Vec::new());
        let Some(base) = scene.volume(view) else { return Ok(pictures) };
        for (index, layer) in scene.views[view].layers.iter().enumerate() {
            let (Some(Ok(volume)), Some((_, number))) = (castable(scene, layer, &base), scene.frame(layer))
            else {
                continue;
            };
            let is_labels = scene.is::<Labels>(layer);
            let window = layer.range.and_then(|[a, b]| ValueRange::new(a.min(b), a.max(b)));
            let range = (!is_labels).then(|| window.unwrap_or(ValueRange::of_type(volume.spec().dtype())));
            let caster = match (old.remove(&index), range) {
                (Some(kept), _) if kept.made_for == (*number, range) => kept.caster,
                (_, Some(range)) => RayCaster::new(volume, range)?,
                (_, None) => RayCaster::of_labels(volume)?,
            };
            let usual = match () {
                () if scene.has_meshes(view) => OPACITY_AROUND_MESHES,
                () if is_labels && !pictures.is_empty() => OPACITY_OF_OVERLAYS,
                () => 1.0,
            };
            let picture =
                caster.render(&look_of(layer, is_labels, order.is_rough)?, &order.viewpoint, depths)?;
            pictures.push((picture, layer.opacity.unwrap_or(usual).clamp(0.0, 1.0)));
            self.casters.insert(index, Caster { made_for: (*number, range), caster });
        }
        Ok(pictures)
    }
}

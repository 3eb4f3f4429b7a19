//! Draws meshes and a sweep's frame, as colors and depths that the ray caster can stop at.

use std::collections::HashMap;

use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::guides::corners;
use crate::display::textures;
use crate::frame::{PixelMap, length};
use crate::nodes::Viewpoint;
use crate::{Color, DType, Geometry, Gpu, Image, ImageSpec, Mesh, Result};

const LABEL: &str = "meshes and frames in 3D";
const COLORS: TextureFormat = TextureFormat::Rgba8Unorm;
/// The depths in units of space. The depth buffer itself cannot be copied on every device.
const DEPTHS: TextureFormat = TextureFormat::R32Float;
const DEPTH_BUFFER: TextureFormat = TextureFormat::Depth32Float;
/// The depth of a pixel that shows nothing.
const NO_DEPTH: f64 = 1e30;
/// A sheet that is seen nearly edge on has the clearance that it would have at this cosine.
const LEAST_FACING: f64 = 0.1;

/// The position and the normal.
type Vertex = [[f32; 3]; 2];

pub(super) enum Shape<'a> {
    Mesh {
        mesh: &'a Mesh,
        color: Color,
        opacity: f64,
    },
    /// A picture on the square from 0 to 1 in x and y. Rays stop so far in front of it.
    Sheet {
        picture: &'a wgpu::Texture,
        clearance: f64,
    },
}

pub(super) struct Solid<'a> {
    /// The number of its layer, under which its buffers are kept.
    pub layer: usize,
    pub shape: Shape<'a>,
    pub to_space: PixelMap,
}

/// A layer's buffers, which serve its later meshes too if those fit.
#[derive(Default)]
struct Buffers {
    mesh: Option<Mesh>,
    bounds: [[f64; 2]; 3],
    vertices: Option<wgpu::Buffer>,
    triangles: Option<wgpu::Buffer>,
    uniform: Option<wgpu::Buffer>,
}

pub(super) struct Rasterizer {
    opaque: wgpu::RenderPipeline,
    translucent: wgpu::RenderPipeline,
    sheet: wgpu::RenderPipeline,
    buffers: HashMap<usize, Buffers>,
    targets: Option<[wgpu::Texture; 3]>,
}

/// Whether the device has buffers that are large enough for a mesh.
pub(super) fn fits(gpu: &Gpu, mesh: &Mesh) -> bool {
    let bytes = size_of_val(mesh.triangles()).max(mesh.vertices().len() * size_of::<Vertex>());
    bytes as u64 <= gpu.0.limits.max_buffer_size
}

fn fill(gpu: &Gpu, kept: &mut Option<wgpu::Buffer>, usage: BufferUsages, bytes: &[u8]) {
    let needed = bytes.len() as u64;
    kept.take_if(|buffer| buffer.size() < needed);
    let buffer = kept.get_or_insert_with(|| {
        gpu.0.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(LABEL),
            size: needed.next_power_of_two().min(gpu.0.limits.max_buffer_size & !3),
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    });
    gpu.0.queue.write_buffer(buffer, 0, bytes);
}

impl Buffers {
    fn take(&mut self, gpu: &Gpu, shape: &Shape) {
        match *shape {
            Shape::Sheet { .. } => (self.mesh, self.bounds) = (None, [[0.0, 1.0], [0.0, 1.0], [0.0, 0.0]]),
            Shape::Mesh { mesh, .. } if self.mesh.as_ref().is_some_and(|kept| kept.is_same(mesh)) => {}
            Shape::Mesh { mesh, .. } => {
                let vertices: Vec<Vertex> = mesh
                    .vertices()
                    .iter()
                    .zip(mesh.normals())
                    .map(|(place, normal)| [*place, normal])
                    .collect();
                fill(gpu, &mut self.vertices, BufferUsages::VERTEX, bytemuck::cast_slice(&vertices));
                fill(gpu, &mut self.triangles, BufferUsages::INDEX, bytemuck::cast_slice(mesh.triangles()));
                let ends = mesh.bounds().unwrap_or_default();
                self.bounds = [0, 1, 2].map(|axis| ends.map(|corner| corner[axis].into()));
                self.mesh = Some(mesh.clone());
            }
        }
    }
}

impl Solid<'_> {
    fn is_translucent(&self) -> bool {
        matches!(self.shape, Shape::Mesh { opacity, .. } if opacity < 1.0)
    }

    /// The way from its vertices to right, down and away from the picture's center, in units of space.
    fn to_eye(&self, viewpoint: &Viewpoint) -> PixelMap {
        let row = |[x, y, z]: [f64; 3]| {
            let [a, b, c] = viewpoint.center;
            [x, y, z, -(x * a + y * b + z * c)]
        };
        PixelMap::new(viewpoint.axes.map(row)).then(&self.to_space)
    }

    /// The shader's `Solid`. No depth is farther than `reach` from 0.
    fn uniform(&self, viewpoint: &Viewpoint, reach: f64) -> [[f32; 4]; 5] {
        let [right, down, away] = self.to_eye(viewpoint).rows();
        let [width, height] = viewpoint.size.map(|side| side as f64 * viewpoint.pixel);
        let color = match self.shape {
            Shape::Mesh { color: Color(color), opacity, .. } => {
                let [red, green, blue] = color.map(|part| f64::from(part) / 255.0);
                [red, green, blue, opacity]
            }
            Shape::Sheet { .. } => [1.0; 4],
        };
        let early = match self.shape {
            Shape::Sheet { clearance, .. } => {
                let [across, along] = [0, 1].map(|axis| [right[axis], down[axis], away[axis]]);
                let normal = Geometry::normal(across, along);
                clearance / (normal[2].abs() / length(normal)).max(LEAST_FACING)
            }
            Shape::Mesh { .. } => 0.0,
        };
        [right, down, away, [2.0 / width, -2.0 / height, 0.5 / reach, early], color]
            .map(|row| row.map(|number| number as f32))
    }
}

impl Rasterizer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        gpu.guarded(|| {
            let device = &gpu.0.device;
            let module =
                device.create_shader_module(wgpu::include_wgsl!("../../../../shaders/display/solids.wgsl"));
            let attributes = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3];
            let mesh = [Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &attributes,
            })];
            Self {
                opaque: pipeline(device, &module, ["mesh_vertex", "shade"], &mesh, true),
                translucent: pipeline(device, &module, ["mesh_vertex", "shade"], &mesh, false),
                sheet: pipeline(device, &module, ["sheet_vertex", "look_up"], &[], true),
                buffers: HashMap::new(),
                targets: None,
            }
        })
    }

    /// Gives premultiplied u8 RGBA, and the depth of what is opaque. No mesh may be empty.
    pub fn draw(&mut self, gpu: &Gpu, mut solids: Vec<Solid>, viewpoint: &Viewpoint) -> Result<[Image; 2]> {
        solids.sort_by_key(Solid::is_translucent);
        let size = viewpoint.size.map(|side| side as u32);
        let targets = match self.targets.take().filter(|[old, ..]| [old.width(), old.height()] == size) {
            Some(targets) => targets,
            None => {
                let (drawn, copied) = (TextureUsages::RENDER_ATTACHMENT, TextureUsages::COPY_SRC);
                let new = |format, usage| textures::new(gpu, LABEL, size, format, usage);
                [new(COLORS, drawn | copied)?, new(DEPTHS, drawn | copied)?, new(DEPTH_BUFFER, drawn)?]
            }
        };
        gpu.guarded(|| self.upload(gpu, &solids, viewpoint))?;
        gpu.submit(|encoder| self.record(gpu, &mut pass(encoder, &targets), &solids))?;
        let [colors, depths, _] = self.targets.insert(targets);
        let spec = |dtype| ImageSpec::new(viewpoint.size[0], viewpoint.size[1], dtype);
        Ok([
            textures::read_padded(gpu, colors, spec(DType::U8).with_channels(4))?,
            textures::read_padded(gpu, depths, spec(DType::F32))?,
        ])
    }

    fn upload(&mut self, gpu: &Gpu, solids: &[Solid], viewpoint: &Viewpoint) {
        let mut reach = viewpoint.pixel;
        for solid in solids {
            let (buffers, to_eye) = (self.buffers.entry(solid.layer).or_default(), solid.to_eye(viewpoint));
            buffers.take(gpu, &solid.shape);
            let distances = corners(buffers.bounds).map(|corner| 1.01 * length(to_eye.source_of(corner)));
            reach = distances.into_iter().fold(reach, f64::max);
        }
        for solid in solids {
            let kept = &mut self.buffers.entry(solid.layer).or_default().uniform;
            fill(gpu, kept, BufferUsages::UNIFORM, bytemuck::cast_slice(&solid.uniform(viewpoint, reach)));
        }
    }

    fn record(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, solids: &[Solid]) {
        for solid in solids {
            let Some(Buffers { uniform: Some(uniform), vertices, triangles, .. }) =
                self.buffers.get(&solid.layer)
            else {
                continue;
            };
            let (pipeline, picture) = match solid.shape {
                Shape::Sheet { picture, .. } => (&self.sheet, Some(picture.create_view(&Default::default()))),
                _ if solid.is_translucent() => (&self.translucent, None),
                _ => (&self.opaque, None),
            };
            let resources = [uniform.as_entire_binding()]
                .into_iter()
                .chain(picture.iter().map(wgpu::BindingResource::TextureView));
            let entries: Vec<_> = (0..)
                .zip(resources)
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
                .collect();
            let layout = &pipeline.get_bind_group_layout(0);
            let descriptor = wgpu::BindGroupDescriptor { label: Some(LABEL), layout, entries: &entries };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &gpu.0.device.create_bind_group(&descriptor), &[]);
            match (&solid.shape, vertices, triangles) {
                (Shape::Mesh { mesh, .. }, Some(vertices), Some(triangles)) => {
                    pass.set_vertex_buffer(0, vertices.slice(..));
                    pass.set_index_buffer(triangles.slice(..), wgpu::IndexFormat::Uint32);
                    pass.draw_indexed(0..3 * mesh.triangles().len() as u32, 0, 0..1);
                }
                _ => pass.draw(0..6, 0..1),
            }
        }
    }
}

fn pass<'a>(encoder: &'a mut wgpu::CommandEncoder, targets: &[wgpu::Texture; 3]) -> wgpu::RenderPass<'a> {
    let [colors, depths, buffer] = targets.each_ref().map(|texture| texture.create_view(&Default::default()));
    let cleared = |view, color| {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(color), store: wgpu::StoreOp::Store };
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
    };
    let nothing = wgpu::Color::TRANSPARENT;
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(LABEL),
        color_attachments: &[
            cleared(&colors, nothing),
            cleared(&depths, wgpu::Color { r: NO_DEPTH, ..nothing }),
        ],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &buffer,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                store: wgpu::StoreOp::Discard,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// What is not opaque shows only its near side, and hides nothing.
fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    [vertex, fragment]: [&str; 2],
    buffers: &[Option<wgpu::VertexBufferLayout>],
    is_opaque: bool,
) -> wgpu::RenderPipeline {
    let blend = (!is_opaque).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let write_mask = if is_opaque { wgpu::ColorWrites::ALL } else { wgpu::ColorWrites::empty() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(LABEL),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers,
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: &[
                Some(wgpu::ColorTargetState { blend, ..COLORS.into() }),
                Some(wgpu::ColorTargetState { write_mask, ..DEPTHS.into() }),
            ],
        }),
        primitive: wgpu::PrimitiveState {
            cull_mode: (!is_opaque).then_some(wgpu::Face::Back),
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_BUFFER,
            depth_write_enabled: Some(is_opaque),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

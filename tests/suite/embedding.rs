//! A view inside an application, and buffers and textures that pass in and out.

use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use cineflow::frame::Waveform;
use cineflow::graph::MultiSource;
use cineflow::interop::wgpu::{self, BufferUsages, TextureFormat, TextureUsages};
use cineflow::interop::{self, EmbeddedView};
use cineflow::*;

use crate::display::{Display, example};
use crate::support::*;

const COPIES: TextureUsages = TextureUsages::COPY_SRC.union(TextureUsages::COPY_DST);

fn buffer(gpu: &Gpu, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    let descriptor =
        wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false };
    interop::device(gpu).create_buffer(&descriptor)
}

fn buffer_of(gpu: &Gpu, bytes: &[u8]) -> wgpu::Buffer {
    let buffer = buffer(gpu, bytes.len(), BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
    interop::queue(gpu).write_buffer(&buffer, 0, bytes);
    buffer
}

fn readable(gpu: &Gpu, size: usize) -> wgpu::Buffer {
    buffer(gpu, size, BufferUsages::COPY_DST | BufferUsages::MAP_READ)
}

fn bytes_of(gpu: &Gpu, readable: &wgpu::Buffer) -> Vec<u8> {
    readable.map_async(wgpu::MapMode::Read, .., |outcome| outcome.unwrap());
    gpu.wait().unwrap();
    let bytes = readable.get_mapped_range(..).unwrap().to_vec();
    readable.unmap();
    bytes
}

fn texture(
    gpu: &Gpu,
    [width, height, depth]: [u32; 3],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::Texture {
    interop::device(gpu).create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: depth },
        mip_level_count: 1,
        sample_count: 1,
        dimension: if depth > 1 { wgpu::TextureDimension::D3 } else { wgpu::TextureDimension::D2 },
        format,
        usage,
        view_formats: &[],
    })
}

fn row_bytes(texture: &wgpu::Texture) -> u32 {
    texture.width() * texture.format().block_copy_size(None).unwrap()
}

fn layout(texture: &wgpu::Texture, bytes_per_row: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(bytes_per_row),
        rows_per_image: Some(texture.height()),
    }
}

/// The texture's bytes, read with wgpu alone.
fn texels(gpu: &Gpu, texture: &wgpu::Texture) -> Vec<u8> {
    let (row, rows) = (row_bytes(texture), texture.height() * texture.depth_or_array_layers());
    let stride = row.next_multiple_of(256);
    let buffer = readable(gpu, (stride * rows) as usize);
    let mut encoder = interop::device(gpu).create_command_encoder(&Default::default());
    let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: layout(texture, stride) };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
    interop::queue(gpu).submit([encoder.finish()]);
    bytes_of(gpu, &buffer)
        .chunks(stride as usize)
        .flat_map(|padded| &padded[..row as usize])
        .copied()
        .collect()
}

fn write_texels(gpu: &Gpu, texture: &wgpu::Texture, bytes: &[u8]) {
    let layout = layout(texture, row_bytes(texture));
    interop::queue(gpu).write_texture(texture.as_image_copy(), bytes, layout, texture.size());
}

#[test]
fn a_buffer_becomes_an_image_that_later_writes_leave_alone() {
    let (gpu, bytes) = (modest_gpu(), noise(24, 1));
    let buffer = buffer_of(&gpu, &bytes);
    let image = interop::image_from_buffer(&gpu, &buffer, 8, ImageSpec::new(5, 3, DType::U8)).unwrap();
    interop::queue(&gpu).write_buffer(&buffer, 0, &[0; 24]);
    gpu.wait().unwrap();
    assert_eq!(pixels::<u8>(&image), bytes[8..23]);
}

#[test]
fn an_array_is_computed_between_two_buffers() {
    for gpu in [modest_gpu(), Gpu::shared().unwrap()] {
        let given = buffer_of(&gpu, bytemuck::cast_slice(&[1f32, 2.0, 3.0, 4.0, 5.0, 6.0]));
        let array = interop::array_from_buffer(&gpu, &given, 0, &[2, 3], DType::F32).unwrap();
        let taken = readable(&gpu, 32);
        interop::copy_to_buffer(&gpu, gpu.scope(|| array.transpose() * 10), &taken, 4).unwrap();
        let expected = [0f32, 10.0, 40.0, 20.0, 50.0, 30.0, 60.0, 0.0];
        assert_eq!(bytes_of(&gpu, &taken), bytemuck::cast_slice::<_, u8>(&expected));
        let empty = interop::array_from_buffer(&gpu, &given, 0, &[0, 3], DType::F32).unwrap();
        interop::copy_to_buffer(&gpu, &empty, &taken, 0).unwrap();
        assert_eq!(empty.shape(), [0, 3]);
    }
}

#[test]
fn textures_keep_every_bit_on_their_way_in_and_out() {
    use TextureFormat::*;
    let gpu = modest_gpu();
    // Rows that need padding, rows that need none, and a volume.
    for (format, size, dtype, channels) in [
        (R8Unorm, [67, 5, 1], DType::U8, 1),
        (Rgba8UnormSrgb, [64, 3, 1], DType::U8, 4),
        (Rg8Sint, [3, 2, 1], DType::I8, 2),
        (R16Uint, [5, 4, 3], DType::U16, 1),
        (Rg16Float, [33, 9, 1], DType::F16, 2),
        (R32Uint, [1, 1, 1], DType::U32, 1),
        (Rgba32Float, [17, 9, 1], DType::F32, 4),
    ] {
        let [from, to] = [(); 2].map(|()| texture(&gpu, size, format, COPIES));
        let bytes = noise((row_bytes(&from) * size[1] * size[2]) as usize, 3);
        write_texels(&gpu, &from, &bytes);
        let image = interop::image_from_texture(&gpu, &from).unwrap();
        let spec = image.spec();
        assert_eq!(
            (spec.extent(), spec.dtype(), spec.channels()),
            (size.map(|side| side as usize), dtype, channels)
        );
        let packed = readable(&gpu, bytes.len().next_multiple_of(4));
        interop::copy_to_buffer(&gpu, &image, &packed, 0).unwrap();
        assert!(bytes_of(&gpu, &packed).starts_with(&bytes), "{format:?} on its way in");
        interop::copy_to_texture(&gpu, &image, &to).unwrap();
        assert!(texels(&gpu, &to) == bytes, "{format:?} on its way out");
    }
}

#[test]
fn colors_follow_the_textures_order_and_three_channels_become_opaque() {
    let (gpu, rgb) = (modest_gpu(), noise(3 * 10, 4));
    let image = Image::new(ImageSpec::new(5, 2, DType::U8).with_channels(3), rgb.clone()).unwrap();
    let rgba: Vec<u8> = rgb.chunks(3).flat_map(|color| [color[0], color[1], color[2], 255]).collect();
    let bgra: Vec<u8> = rgb.chunks(3).flat_map(|color| [color[2], color[1], color[0], 255]).collect();
    for (format, expected) in [(TextureFormat::Rgba8Unorm, &rgba), (TextureFormat::Bgra8Unorm, &bgra)] {
        let texture = texture(&gpu, [5, 2, 1], format, COPIES);
        interop::copy_to_texture(&gpu, &image, &texture).unwrap();
        assert_eq!(&texels(&gpu, &texture), expected);
        assert_eq!(pixels::<u8>(&interop::image_from_texture(&gpu, &texture).unwrap()), rgba);
    }
    let floats =
        Image::new(ImageSpec::new(1, 1, DType::F32).with_channels(3), vec![0.25f32, -7.0, 1e9]).unwrap();
    let texture = texture(&gpu, [1, 1, 1], TextureFormat::Rgba32Float, COPIES);
    interop::copy_to_texture(&gpu, &floats, &texture).unwrap();
    assert_eq!(texels(&gpu, &texture), bytemuck::cast_slice::<_, u8>(&[0.25f32, -7.0, 1e9, 1.0]));
}

#[test]
fn frames_pass_through_a_graph_without_reaching_the_host() {
    // Gives how many frames' worth of buffers it takes to invert a texture.
    let buffers_with = |stream: fn(Graph, Output<Image>) -> Result<Stream<Image>>| {
        let (gpu, gray) = (modest_gpu(), noise(512 * 512, 5));
        let [from, to] = [(); 2].map(|()| texture(&gpu, [512, 512, 1], TextureFormat::R8Unorm, COPIES));
        write_texels(&gpu, &from, &gray);
        let mut graph = Graph::new();
        let ((pusher, frames), invert) = (graph.pusher::<Image>(), graph.add(Invert::default()));
        graph.set_gpu(gpu.clone()).connect(frames, invert.input).unwrap();
        let mut results = stream(graph, invert.output).unwrap();
        pusher.push(interop::image_from_texture(&gpu, &from).unwrap()).unwrap();
        interop::copy_to_texture(&gpu, &results.next().unwrap().unwrap(), &to).unwrap();
        assert!(texels(&gpu, &to).into_iter().eq(gray.iter().map(|gray| 255 - gray)));
        gpu.memory_use().peak_bytes / gray.len() as u64
    };
    // This device cannot map what kernels use, so either way through the host takes a third buffer.
    assert_eq!((buffers_with(Graph::stream_on_device), buffers_with(Graph::stream)), (2, 3));
}

#[test]
fn an_unsuitable_buffer_is_refused_and_the_device_works_on() {
    let (gpu, spec) = (modest_gpu(), ImageSpec::new(5, 3, DType::U8));
    let (good, image) = (buffer_of(&gpu, &[7; 16]), noise_image(5, 3, 0));
    let take = |buffer: &wgpu::Buffer, offset| interop::image_from_buffer(&gpu, buffer, offset, spec);
    let storage = buffer(&gpu, 16, BufferUsages::STORAGE);
    assert_mentions(take(&storage, 0), &["COPY_SRC"]);
    assert_mentions(interop::copy_to_buffer(&gpu, &image, &storage, 0), &["COPY_DST"]);
    assert_mentions(take(&good, 2), &["offset", "multiple of 4"]);
    assert_mentions(take(&good, 4), &["16 bytes", "larger"]);
    assert_mentions(take(&good, u64::MAX - 3), &["larger"]);
    assert_mentions(interop::array_from_buffer(&gpu, &good, 0, &[usize::MAX, 2], DType::U8), &["shape"]);
    assert_mentions(interop::array_from_buffer(&gpu, &good, 0, &[4], DType::Bool), &["u8"]);
    let mapped = readable(&gpu, 16);
    mapped.map_async(wgpu::MapMode::Read, .., |outcome| outcome.unwrap());
    gpu.wait().unwrap();
    assert_mentions(interop::copy_to_buffer(&gpu, &image, &mapped, 0), &["mapped"]);
    mapped.unmap();
    let destroyed = buffer_of(&gpu, &[0; 16]);
    gpu.wait().unwrap();
    destroyed.destroy();
    assert_mentions(take(&destroyed, 0), &["destroyed"]);
    assert_eq!(pixels::<u8>(&take(&good, 0).unwrap()), [7; 15]);
}

#[test]
fn an_unsuitable_texture_is_refused() {
    use TextureFormat::*;
    let (gpu, image) = (modest_gpu(), noise_image(4, 4, 0));
    let give = |image: &Image, size, format, usage| {
        interop::copy_to_texture(&gpu, image, &texture(&gpu, size, format, usage))
    };
    assert_mentions(give(&image, [4, 4, 1], R8Unorm, TextureUsages::COPY_SRC), &["COPY_DST"]);
    assert_mentions(give(&image, [4, 5, 1], R8Unorm, COPIES), &["4x5", "4x4 u8"]);
    assert_mentions(give(&image, [4, 4, 1], Rgba8Unorm, COPIES), &["Rgba8Unorm", "R8Unorm"]);
    assert_mentions(give(&row(&[1.0f64]), [1, 1, 1], R32Float, COPIES), &["f64", "32 bits"]);
    let take = |format, usage| interop::image_from_texture(&gpu, &texture(&gpu, [4, 4, 1], format, usage));
    assert_mentions(take(R8Unorm, TextureUsages::COPY_DST), &["COPY_SRC"]);
    assert_mentions(take(Depth32Float, COPIES), &["Depth32Float"]);
    let render = |format, usage| {
        let mut graph = Graph::new();
        graph.set_gpu(gpu.clone()).add(numbered_images(1));
        interop::render_to_texture(Viewer::new(), &mut graph, texture(&gpu, [4, 4, 1], format, usage))?;
        graph.run()
    };
    assert_mentions(render(Rgba8Unorm, COPIES), &["RENDER_ATTACHMENT"]);
    assert_mentions(render(R32Uint, TextureUsages::RENDER_ATTACHMENT), &["R32Uint", "Rgba8Unorm"]);
}

#[test]
fn what_belongs_to_another_device_is_refused_and_harms_neither() {
    // The first buffers of two instances have the same number, so wgpu alone would take one for the other.
    let gpus = [modest_gpu(), modest_gpu(), Gpu::open("0").unwrap()];
    let buffers = gpus.each_ref().map(|gpu| buffer_of(gpu, &[9; 4]));
    let textures = gpus.each_ref().map(|gpu| texture(gpu, [1, 1, 1], TextureFormat::R8Unorm, COPIES));
    for (user, owner) in [(0, 1), (1, 2), (2, 0), (0, 0), (1, 1), (2, 2)] {
        let outcomes = [
            interop::image_from_buffer(&gpus[user], &buffers[owner], 0, ImageSpec::new(4, 1, DType::U8)),
            interop::image_from_texture(&gpus[user], &textures[owner]),
        ];
        match user == owner {
            true => assert_eq!(outcomes.map(|image| pixels::<u8>(&image.unwrap())), [vec![9; 4], vec![0]]),
            false => {
                outcomes.into_iter().for_each(|outcome| assert_mentions(outcome, &["another wgpu device"]))
            }
        }
    }
}

#[test]
fn rendering_to_a_texture_needs_its_device_unless_that_is_the_shared_one() {
    let render = |gpu: &Gpu| {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let (mut graph, texture) = (Graph::new(), texture(gpu, [1, 1, 1], TextureFormat::Rgba8Unorm, usage));
        graph.add(still(row(&[90u8])));
        interop::render_to_texture(Viewer::new(), &mut graph, texture.clone())?;
        graph.run().map(|_| texels(gpu, &texture))
    };
    assert_mentions(render(&modest_gpu()), &["another wgpu device", "set_gpu"]);
    assert_eq!(render(&Gpu::shared().unwrap()).unwrap(), [90, 90, 90, 255]);
}

fn still(image: Image) -> Generate<Image> {
    Generate::new(move |_| Ok(Some(image.clone()))).length(1)
}

/// An application without a window.
struct Host {
    gpu: Gpu,
    view: EmbeddedView,
    woken: Receiver<()>,
    running: Running,
}

impl Host {
    fn new(viewer: Viewer, mut graph: Graph) -> Self {
        let (gpu, (wake, woken)) = (modest_gpu(), channel());
        let mut view = EmbeddedView::new(viewer, &mut graph, &gpu).unwrap();
        view.on_frame(move || _ = wake.send(()));
        Self { gpu, view, woken, running: graph.start().unwrap() }
    }

    /// It has drawn this one image.
    fn of(image: Image, [width, height]: [u32; 2]) -> Self {
        let mut graph = Graph::new();
        graph.add(still(image));
        let mut this = Self::new(Viewer::new().size(width, height), graph);
        assert_eq!(this.view.locate([1.0, 1.0]), None);
        this.next_picture();
        this
    }

    /// The red of each pixel.
    fn picture(&mut self) -> Vec<u8> {
        texels(&self.gpu, self.view.draw().unwrap().texture()).into_iter().step_by(4).collect()
    }

    fn next_picture(&mut self) -> Vec<u8> {
        self.woken.recv_timeout(Duration::from_secs(30)).expect("the view should wake the application");
        self.picture()
    }
}

#[test]
fn a_view_is_resized_panned_and_zoomed() {
    let gray = noise(8 * 4, 6);
    let expected = |[width, height]: [i32; 2], corner: [i32; 2], zoom: i32| -> Vec<u8> {
        let at = |x: i32, y: i32| match ((x - corner[0]).div_euclid(zoom), (y - corner[1]).div_euclid(zoom)) {
            (x @ 0..8, y @ 0..4) => gray[(8 * y + x) as usize],
            _ => 0,
        };
        (0..width * height).map(|index| at(index % width, index / width)).collect()
    };
    let mut host = Host::of(noise_image(8, 4, 6), [32, 32]);
    assert_eq!(host.picture(), expected([32, 32], [0, 8], 4));
    host.view.resize(100, 40).unwrap();
    assert_eq!(host.picture(), expected([100, 40], [10, 0], 10));
    host.view.pan([-7.0, 3.0]);
    assert_eq!(host.picture(), expected([100, 40], [3, 3], 10));
    host.view.zoom([23.0, 13.0], 2.0);
    assert_eq!(host.picture(), expected([100, 40], [-17, -7], 20));
    host.view.pan([f32::NAN, 0.0]);
    host.view.zoom([23.0, 13.0], f32::NAN);
    host.view.set_scale_factor(2.0).unwrap();
    assert_eq!(host.picture(), expected([100, 40], [-17, -7], 20));
    host.view.reset();
    assert_eq!(host.picture(), expected([100, 40], [10, 0], 10));
    assert_mentions(host.view.resize(1 << 20, 4), &["1048576", "allows"]);
    assert_mentions(host.view.set_scale_factor(0.0), &["0.25"]);
    host.view.resize(0, 0).unwrap();
    assert_eq!(host.picture().len(), 1);
}

#[test]
fn the_pointer_maps_to_the_stored_pixel_that_is_drawn_there_and_to_its_millimetres() {
    // Rows run upward and columns to the right, so the picture is turned. It covers 2 mm by 4 mm.
    let turned = [[0.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
    let geometry = Geometry::default().with_spacing([0.5, 0.5, 1.0]).with_origin([10.0, 20.0, 30.0]);
    let (gray, image) =
        (noise(8 * 4, 7), noise_image(8, 4, 7).with_geometry(geometry.with_direction(turned)));
    let mut host = Host::of(image, [80, 80]);
    // The picture's top left corner is half a pixel beyond the centre of the first row's last pixel.
    let corner = host.view.locate([20.0, 0.0]).unwrap();
    assert_within(&corner.pixel, &[7.5, -0.5, 0.0], 1e-5);
    assert_within(&corner.millimetres.unwrap(), &[9.75, 16.25, 30.0], 1e-5);
    assert!(!host.view.locate([19.0, 40.0]).unwrap().is_on_image);
    assert_eq!(host.view.locate([81.0, 40.0]), None);
    host.view.set_scale_factor(2.0).unwrap();
    host.view.zoom([30.0, 50.0], 1.5);
    host.view.pan([4.0, 6.0]);
    let picture = host.picture();
    for (x, y) in [(25, 8), (44, 39), (70, 70)] {
        let position = [x as f32 + 0.5, y as f32 + 0.5];
        let place = host.view.locate(position).unwrap();
        let [column, row, _] = place.pixel;
        assert!(place.is_on_image);
        assert_eq!(picture[80 * y + x], gray[8 * row.round() as usize + column.round() as usize]);
        assert_within(&place.millimetres.unwrap(), &[10.0 + 0.5 * row, 20.0 - 0.5 * column, 30.0], 1e-5);
        let back = host.view.position_of(0, place.pixel).unwrap();
        assert_within(&back.map(f64::from), &position.map(f64::from), 1e-3);
    }
}

#[test]
fn an_unknown_spacing_gives_pixels_and_no_millimetres() {
    let place = Host::of(noise_image(8, 4, 0), [80, 40]).view.locate([25.0, 15.0]).unwrap();
    assert_within(&place.pixel, &[2.0, 1.0, 0.0], 1e-5);
    assert_eq!(place.millimetres, None);
}

#[test]
fn a_paused_view_wakes_its_application_for_a_step_a_seek_and_a_changed_parameter() {
    let mut graph = Graph::new();
    let frames = graph.add(Generate::new(|index| Ok(Some(row(&[16 * (index as u8 + 1)])))).length(9));
    let gamma = graph.add(Gamma::new(1.0));
    graph.set_paused(true).connect(frames.output, gamma.input).unwrap();
    let mut host = Host::new(Viewer::new().size(16, 16), graph);
    let handle = host.running.handle();
    handle.step();
    assert_eq!(host.next_picture(), [16; 256]);
    handle.seek(3).unwrap();
    assert_eq!(host.next_picture(), [64; 256]);
    handle.set(gamma, "gamma", 0.5).unwrap();
    // 255 * sqrt(64 / 255) is 127.7.
    assert_eq!(host.next_picture(), [128; 256]);
    assert_eq!((host.view.stamp().unwrap().index(), host.view.has_ended()), (3, false));
}

#[test]
fn a_view_that_is_not_drawn_holds_nothing_up_and_keeps_the_newest_frame() {
    let mut graph = Graph::new();
    let (pusher, _) = graph.pusher::<Image>();
    let mut host = Host::new(Viewer::new().size(16, 16).close_at_end(), graph);
    (1..=50u8).for_each(|gray| pusher.push(row(&[gray])).unwrap());
    drop(pusher);
    eventually("the run ends", || host.view.has_ended());
    assert_eq!(host.picture(), [50; 256]);
    let report = host.running.wait().unwrap();
    assert_eq!((report.frames, report.drop_reasons[&DropReason::Replaced]), (1, 49));
    // One call was for the first frame, and one for the end.
    assert_eq!(host.woken.try_iter().count(), 2);
}

ports! {
    struct ScannerPorts {
        frames: Output<Image>,
        ecg: Output<Waveform>,
    }
}

/// Sends black frames for 5 seconds, and a signal of 500 Hz that is flat but for one sample in each second.
struct Scanner(u64);

impl MultiSource for Scanner {
    type Kind = Image;
    type Ports = ScannerPorts;

    fn playback(&self) -> Playback {
        Playback::default().pace(Pace::Unpaced).limit(50)
    }

    fn next(&mut self, context: &SourceContext, ports: ScannerPorts) -> Result<Option<Frame<Image>>> {
        let values = (50 * self.0..).take(50).map(|sample| f32::from(sample % 500 == 250)).collect();
        context.send(
            ports.ecg,
            Waveform::new("ecg", "mV", Duration::from_millis(100 * self.0), 500.0, values)?,
        )?;
        self.0 += 1;
        Ok(Some(Frame::new(row(&[0u8])).with_time(Duration::from_millis(100 * self.0))))
    }
}

#[test]
fn a_waveform_keeps_the_peaks_of_frames_that_were_never_drawn() {
    let mut graph = Graph::new();
    let scanner = graph.add(Scanner(0));
    let view = View::new([Layer::new(scanner.frames), Layer::new(scanner.ecg).colors([Color::WHITE])]);
    let mut host = Host::new(Viewer::new().view(view).size(520, 140).close_at_end(), graph);
    eventually("the run ends", || host.view.has_ended());
    // The line spans the rows 96 to 116, and each second has 100 pixels after a margin of 10.
    let picture = host.picture();
    let peaks = (0..520).filter(|x| picture[100 * 520 + x] > 100).map(|x| (x + 2) / 10 * 10);
    assert_eq!(std::collections::BTreeSet::from_iter(peaks), [60, 160, 260, 360, 460].into());
    assert!((70..150).all(|x| picture[116 * 520 + x] > 100), "the level line has a gap");
    assert_eq!(host.view.stamp().unwrap().index(), 49);
}

#[test]
fn a_failure_wakes_the_application() {
    let mut graph = Graph::new();
    graph.add(Generate::<Image>::new(|_| Err(Error::other("the probe is unplugged"))));
    let mut host = Host::new(Viewer::new(), graph);
    host.next_picture();
    assert!(host.view.has_ended());
    assert_mentions(host.running.wait(), &["unplugged"]);
}

#[test]
fn the_example_tunes_pans_zooms_and_gives_millimetres() {
    let (display, folder) = (Display::start(), tempfile::tempdir().unwrap());
    // A bright square of 10 mm in the middle of 40 mm.
    let is_inside = |index: usize| [index % 80, index / 80].iter().all(|along| (30..50).contains(along));
    let square: Vec<u8> = (0..6400).map(|index| if is_inside(index) { 201 } else { 0 }).collect();
    let (path, printed) = (folder.path().join("f.mhd"), folder.path().join("printed"));
    write_mhd(&path, 80, 80, &square, "ElementSpacing = 0.5 0.5\n");
    let output = Stdio::from(std::fs::File::create(&printed).unwrap());
    let _program = display.spawn(example("embedded_view").arg(path).stdout(output));
    let window = display.find("An embedded view");
    let act = |commands: String| {
        let commands = commands.replace("point", &format!("mousemove --window {window}"));
        display.tool("xdotool", &commands.split(' ').collect::<Vec<_>>());
    };
    // The first and the last column in which the middle row has the square's full brightness.
    let span = |shot: &image::RgbImage| {
        let mut bright = (0..shot.width() - 60).filter(|&x| shot.get_pixel(x, 310).0 == [201; 3]);
        [bright.next(), bright.next_back()].map(Option::unwrap_or_default)
    };
    // On a busy machine a whole gesture may fall between two drawings, so it is made again.
    let after = |gesture: &str, is_right: &dyn Fn([u32; 2]) -> bool| {
        span(
            &display
                .wait_until(&window, |shot| (!is_right(span(shot))).then(|| act(gesture.into())).is_none()),
        )
    };
    let [left, right] = span(&display.wait_until(&window, |shot| span(shot)[1] > 0));
    let drag = "point 400 310 sleep 0.3 mousedown 1 sleep 0.3 point 350 310 sleep 0.3 mouseup 1 sleep 0.3";
    let panned = after(drag, &|[first, _]| first + 30 < left);
    assert!((panned[1] - panned[0]).abs_diff(right - left) <= 1);
    let middle = panned[0].midpoint(panned[1]);
    let zoomed =
        after(&format!("point {middle} 310 sleep 0.3 click 4 sleep 1"), &|[a, b]| b - a > right - left + 10);
    let millimetres = || std::fs::read_to_string(&printed).ok()?.split_once(',')?.0.parse::<f64>().ok();
    eventually("the position is printed", || {
        act(format!("point {middle} 310 sleep 0.3 click 1 sleep 0.3"));
        millimetres().is_some()
    });
    // The square's middle lies between the pixels 39 and 40.
    assert_within(&[millimetres().unwrap()], &[39.5 * 0.5], 0.2);
    let width = zoomed[1] - zoomed[0];
    after("point 30 10 sleep 0.3 mousedown 1 sleep 0.3 mouseup 1 sleep 0.3", &|[a, b]| b - a < width * 3 / 4);
}

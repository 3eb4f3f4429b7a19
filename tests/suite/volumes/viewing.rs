//! Volumes and meshes in the viewer's panes, without a window.

use std::sync::mpsc::channel;
use std::time::Duration;

use cineflow::display::Panes;
use cineflow::interop::EmbeddedView;
use cineflow::*;
use image::RgbImage;

use crate::support::*;

/// Four panes of 480 pixels with the gaps between them.
const SIDE: u32 = 962;
/// The middles of the planes across z, x and y.
const MIDDLES: [[f64; 2]; 3] = [[240.0, 240.0], [722.0, 240.0], [240.0, 722.0]];
const EXTENT: [usize; 3] = [12, 10, 8];
const SPACING: [f64; 3] = [1.0, 2.0, 3.0];
const ORIGIN: [f64; 3] = [100.0, -50.0, 7.0];
/// The longest side, of 24 mm, fills a pane.
const PIXELS_PER_MM: f64 = 20.0;
const RED: Color = Color::rgb(255, 0, 0);
const GREEN: Color = Color::rgb(0, 255, 0);

pub fn volume(extent: [usize; 3], geometry: Geometry, value: impl Fn([usize; 3]) -> u8) -> Image {
    let [width, height, depth] = extent;
    let values =
        (0..width * height * depth).map(|i| value([i % width, i / width % height, i / width / height]));
    let spec = ImageSpec::new(width, height, DType::U8).with_depth(depth).with_geometry(geometry);
    Image::new(spec, values.collect()).unwrap()
}

fn placed() -> Geometry {
    Geometry::default().with_spacing(SPACING).with_origin(ORIGIN)
}

fn speckle([x, y, z]: [usize; 3]) -> u8 {
    (37 * x + 101 * y + 59 * z + 7 * x * y * z) as u8
}

fn source<K: Kind>(graph: &mut Graph, frames: Vec<K>) -> Output<K> {
    let length = frames.len() as u64;
    graph.add(Generate::new(move |index| Ok(frames.get(index as usize).cloned())).length(length)).output
}

fn pictures(mut graph: Graph, view: View, side: u32) -> Vec<RgbImage> {
    let output = Viewer::new().view(view).size(side, side).render(&mut graph).unwrap();
    let rgb = |image: Image| RgbImage::from_raw(side, side, pixels(&image)).unwrap();
    drain(graph.stream(output).unwrap()).into_iter().map(rgb).collect()
}

fn at(picture: &RgbImage, [x, y]: [f64; 2]) -> [u8; 3] {
    picture.get_pixel(x as u32, y as u32).0
}

/// Where the plane of this number shows a position in the upright voxels of [`EXTENT`].
fn on_screen(plane: usize, voxel: [f64; 3]) -> [f64; 2] {
    let [x, y, z] = [0, 1, 2].map(|k| (voxel[k] + 0.5 - EXTENT[k] as f64 / 2.0) * SPACING[k] * PIXELS_PER_MM);
    let [right, down] = [[x, y], [z, y], [x, -z]][plane];
    [MIDDLES[plane][0] + right, MIDDLES[plane][1] + down]
}

/// Checks every voxel of the three planes through `crosshair`, beside its center where the lines run.
#[track_caller]
fn assert_planes(picture: &RgbImage, crosshair: [usize; 3], expected: impl Fn([usize; 3]) -> [u8; 3]) {
    for (plane, across) in [2, 0, 1].into_iter().enumerate() {
        let all = (0..EXTENT.iter().product()).map(|i: usize| [i % 12, i / 12 % 10, i / 120]);
        for voxel in all.filter(|voxel| voxel[across] == crosshair[across]) {
            let shown = at(picture, on_screen(plane, voxel.map(|index| index as f64 + 0.25)));
            assert_eq!(shown, expected(voxel), "voxel {voxel:?} in plane {plane}");
        }
    }
}

#[test]
fn each_volume_of_a_sequence_shows_three_planes_through_its_middle_in_true_proportions() {
    let mut graph = Graph::new();
    let frames = [0, 255].map(|mask| volume(EXTENT, placed(), |voxel| speckle(voxel) ^ mask));
    let view = View::new([Layer::new(source(&mut graph, frames.into()))]);
    let pictures = pictures(graph, view, SIDE);
    assert_eq!(pictures.len(), 2);
    for (picture, mask) in pictures.iter().zip([0, 255]) {
        assert_planes(picture, [6, 5, 4], |voxel| [speckle(voxel) ^ mask; 3]);
        // The plane across x is red, and crosses the first pane at its column.
        let [x, y] = on_screen(0, [6.0, 1.0, 4.0]);
        assert!([x - 1.0, x].into_iter().map(|x| at(picture, [x, y])).any(|[red, green, _]| red > green));
    }
}

#[test]
fn a_volume_that_is_stored_another_way_round_shows_the_same_planes_at_a_stated_point() {
    // Its axes run along z, against x and against y.
    let geometry = Geometry::default()
        .with_spacing([3.0, 1.0, 2.0])
        .with_origin([ORIGIN[0] + 11.0, ORIGIN[1] + 18.0, ORIGIN[2]])
        .with_direction([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]);
    let mut graph = Graph::new();
    let turned = volume([8, 12, 10], geometry, |[z, x, y]| speckle([11 - x, 9 - y, z]));
    let layer = Layer::new(source(&mut graph, vec![turned])).window_level(-255.0, 127.5);
    let view = View::new([layer]).crosshair([102.2, -35.5, 10.0]);
    assert_planes(&pictures(graph, view, SIDE)[0], [2, 7, 1], |voxel| [255 - speckle(voxel); 3]);
}

#[test]
fn labels_on_another_grid_lie_on_the_voxels_at_their_place() {
    let mut graph = Graph::new();
    let gray = source(&mut graph, vec![volume(EXTENT, placed(), speckle)]);
    // They are twice as fine, run against x, and cover the voxels 4 to 7, 3 to 6 and 2 to 5.
    let geometry = Geometry::default()
        .with_spacing([0.5, 1.0, 1.5])
        .with_origin([ORIGIN[0] + 7.25, ORIGIN[1] + 5.5, ORIGIN[2] + 5.25])
        .with_direction([[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    let labels = Labels::new(volume([8; 3], geometry, |[x, ..]| if x < 2 { 2 } else { 1 })).unwrap();
    let overlay = Layer::new(source(&mut graph, vec![labels])).colors([RED, GREEN]).opacity(1.0);
    let view = View::new([Layer::new(gray), overlay]).crosshair(placed().position([7.0, 5.0, 6.0]).unwrap());
    assert_planes(&pictures(graph, view, SIDE)[0], [7, 5, 6], |voxel| match voxel {
        [7, 3..=6, 2..=5] => [0, 255, 0],
        [4..=6, 3..=6, 2..=5] => [255, 0, 0],
        _ => [speckle(voxel); 3],
    });
}

#[test]
fn a_volume_that_is_larger_than_a_binding_shows_as_it_does_where_it_fits() {
    let seen = |gpu: Gpu| {
        let (mut graph, geometry) = (Graph::new(), Geometry::default().with_spacing([1.0; 3]));
        let large = volume([128, 96, 100], geometry, |[x, y, z]| (x / 8 * 5 + y + z) as u8);
        let view = View::new([Layer::new(source(graph.set_gpu(gpu), vec![large]))]);
        pictures(graph, view, SMALL).remove(0).into_raw().into_iter().map(f64::from).collect::<Vec<_>>()
    };
    let limits = interop::wgpu::Limits {
        max_storage_buffer_binding_size: 1 << 20,
        max_storage_buffers_per_shader_stage: 24,
        ..Default::default()
    };
    // The two kernels may round a sample differently.
    assert_within(&seen(gpu_with(limits)), &seen(Gpu::shared().unwrap()), 2.0);
}

#[test]
fn an_embedded_view_moves_its_crosshair_and_keeps_it_in_space_while_the_volume_grows() {
    let (mut graph, (wake, woken)) = (Graph::new(), channel());
    let (pusher, _) = graph.pusher::<Image>();
    let mut view = EmbeddedView::new(Viewer::new().size(SIDE, SIDE), &mut graph, &modest_gpu()).unwrap();
    view.on_frame(move || _ = wake.send(()));
    let _running = graph.start().unwrap();
    let show = |view: &mut EmbeddedView, volume: Image| {
        pusher.push(volume).unwrap();
        woken.recv_timeout(Duration::from_secs(30)).unwrap();
        view.draw().unwrap();
        view.crosshair(0).unwrap()
    };
    let small = || volume(EXTENT, placed(), speckle);
    let grown = || volume([20, 10, 12], placed().with_origin([92.0, -50.0, 1.0]), speckle);
    let first = show(&mut view, small());
    assert_eq!((first.pixel, first.millimetres), ([6.0, 5.0, 4.0], Some([106.0, -40.0, 19.0])));
    let later = show(&mut view, grown());
    assert_eq!((later.pixel, later.millimetres), ([14.0, 5.0, 6.0], first.millimetres));

    show(&mut view, small());
    let position = |plane, voxel| on_screen(plane, voxel).map(|pixels| pixels as f32);
    view.move_crosshair(position(1, [6.0, 2.2, 0.7]));
    view.step_slices(position(1, [0.0; 3]), -2);
    view.step_slices(position(2, [0.0; 3]), 100);
    view.draw().unwrap();
    assert_eq!(view.crosshair(0).unwrap().pixel, [4.0, 9.0, 1.0]);
    let under = view.locate(position(2, [3.0, 9.0, 6.0])).unwrap();
    assert_within(&under.millimetres.unwrap(), &[103.0, -32.0, 25.0], 1e-3);
    let found = view.position_of(0, [3.0, 9.0, 6.0]).unwrap();
    assert_within(&found.map(f64::from), &on_screen(2, [3.0, 9.0, 6.0]), 1e-2);
    assert_eq!(view.locate([722.0, 722.0]), None);
    assert_eq!(show(&mut view, grown()).millimetres, Some([104.0, -32.0, 10.0]));
}

/// The 3D panes below are so many pixels wide and high.
const SMALL: u32 = 200;

/// The count and the middle of the pixels in which one channel is lit alone.
fn patch(picture: &RgbImage, channel: usize) -> (f64, [f64; 2]) {
    let is_lit = |color: &[u8; 3]| {
        (0..3).all(|k| k == channel || 4 * u32::from(color[k]) + 20 < color[channel].into())
    };
    let lit: Vec<_> = picture.enumerate_pixels().filter(|(.., color)| is_lit(&color.0)).collect();
    let mean = |along: fn(u32, u32) -> u32| {
        lit.iter().map(|(x, y, _)| f64::from(along(*x, *y)) + 0.5).sum::<f64>() / lit.len() as f64
    };
    (lit.len() as f64, [mean(|x, _| x), mean(|_, y| y)])
}

/// A box of 40 mm around the origin, with a ball of radius 6 at 8, -5, 10.
fn ball() -> Image {
    let geometry = Geometry::default().with_spacing([1.0, 1.0, 2.0]).with_origin([-19.5, -19.5, -19.0]);
    volume([40, 40, 20], geometry, |voxel| {
        let [x, y, z] = geometry.position(voxel.map(|index| index as f64)).unwrap();
        let distance = (x - 8.0).hypot(y + 5.0).hypot(z - 10.0);
        (127.5 + 50.0 * (6.0 - distance)) as u8
    })
}

/// The pixels for each millimetre of [`ball`], whose diagonal just fits.
fn ball_scale() -> f64 {
    f64::from(SMALL) / (40.0 * 3f64.sqrt())
}

#[test]
fn the_3d_pane_shows_a_ball_at_its_place_and_size_from_each_side() {
    // From the front, from the left and from above; each with the ball's way right and down.
    for ([azimuth, elevation], way) in
        [([0.0, 0.0], [8.0, -10.0]), ([90.0, 0.0], [-5.0, -10.0]), ([0.0, 90.0], [8.0, 5.0])]
    {
        let mut graph = Graph::new();
        let layer = Layer::new(source(&mut graph, vec![ball()])).rendering(Rendering::Surface).colors([RED]);
        let view = View::new([layer]).panes(Panes::ThreeD).seen_from(azimuth, elevation);
        let (area, middle) = patch(&pictures(graph, view, SMALL)[0], 0);
        assert_within(&middle, &way.map(|way| 100.0 + way * ball_scale()), 1.0);
        assert_within(&[(area / std::f64::consts::PI).sqrt()], &[6.0 * ball_scale()], 1.0);
    }
}

#[test]
fn a_sweep_shows_each_frame_at_its_pose_and_none_that_has_no_pose() {
    // The frame's quarters are too dark for the ray caster, so they are seen only on the frame itself.
    let grays = (0..200).map(|i| 20 + 10 * u8::from(i % 20 >= 10) + 20 * u8::from(i >= 100));
    let image = Image::from_vec(20, 10, grays.collect()).unwrap();
    let upright =
        [[2.0, 0.0, 0.0, -19.0], [0.0, 0.0, 1.0, -10.0], [0.0, -2.0, 0.0, 9.0], [0.0, 0.0, 0.0, 1.0]];
    let tilted = [[0.0, 2.0, 0.0, -4.0], [0.5, 0.0, 1.0, 0.0], [1.5, 0.0, 0.0, -15.0], [0.0, 0.0, 0.0, 1.0]];
    let poses = [Some(upright), Some(tilted), None];
    let (mut graph, mut frames) = (Graph::new(), Vec::new());
    for pose in poses {
        let mut metadata = Metadata::default();
        pose.into_iter().for_each(|pose| metadata.insert_transform("ImageToReference", pose));
        frames.push(Frame::new(image.clone()).with_metadata(metadata));
    }
    let (pusher, pushed) = graph.pusher::<Image>();
    let volume = graph.add(Reconstruct::new(1.0).origin(vec![-19.5; 3]).size(vec![40.0; 3]));
    graph.connect(pushed, volume.input).unwrap();
    let pushing = std::thread::spawn(move || frames.into_iter().try_for_each(|frame| pusher.push(frame)));
    let view = View::new([Layer::new(volume.output)]).panes(Panes::ThreeD).seen_from(0.0, 0.0);
    let pictures = pictures(graph, view, SMALL);
    pushing.join().unwrap().unwrap();
    for (picture, pose) in pictures.iter().zip(poses) {
        let Some([x, _, z, _]) = pose else {
            assert_eq!(at(picture, [110.0, 110.0]), [0; 3]);
            continue;
        };
        for ([i, j], gray) in
            [([9.0, 4.0], 20), ([10.0, 4.0], 30), ([9.0, 5.0], 40), ([18.0, 8.0], 50), ([9.0, 11.0], 0)]
        {
            let [right, up] = [x, z].map(|row| (row[0] * i + row[1] * j + row[3]) * ball_scale());
            assert_eq!(at(picture, [100.0 + right, 100.0 - up]), [gray; 3], "pixel {i}, {j}");
        }
    }
    assert!(pictures.len() >= poses.len());
}

#[test]
fn the_3d_pane_is_cast_again_when_it_turns_and_not_when_the_planes_are_zoomed() {
    let (mut graph, (wake, woken), gpu) = (Graph::new(), channel(), modest_gpu());
    source(&mut graph, vec![ball()]);
    let mut view = EmbeddedView::new(Viewer::new().size(SMALL, SMALL), &mut graph, &gpu).unwrap();
    view.on_frame(move || _ = wake.send(()));
    let _running = graph.start().unwrap();
    woken.recv_timeout(Duration::from_secs(30)).unwrap();
    // With no idle buffers, a kernel's result needs a new one.
    let mut bytes_made = |change: fn(&mut EmbeddedView)| {
        gpu.free_idle_memory().unwrap();
        let before = gpu.memory_use().bytes;
        change(&mut view);
        view.draw().unwrap();
        gpu.memory_use().bytes.saturating_sub(before)
    };
    let picture = 4 * 99 * 99;
    assert!(bytes_made(|_| {}) > picture);
    assert!(bytes_made(|view| view.zoom([50.0, 50.0], 2.0)) < picture);
    assert!(bytes_made(|view| view.turn([30.0, 0.0])) > picture);
}

fn cube(center: [f32; 3], side: f32) -> Mesh {
    let corner = |bits: usize| [0, 1, 2].map(|k| center[k] + side * ((bits >> k & 1) as f32 - 0.5));
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    Mesh::new((0..8).map(corner).collect(), triangles.collect()).unwrap()
}

#[test]
fn a_mesh_alone_is_shaded_and_the_camera_holds_still_while_it_shrinks() {
    let mut graph = Graph::new();
    let empty = || Mesh::new(Vec::new(), Vec::new()).unwrap();
    let meshes = vec![empty(), cube([500.0; 3], 20.0), cube([505.0; 3], 10.0), empty()];
    let view = View::new([Layer::new(source(&mut graph, meshes)).colors([GREEN])]).seen_from(0.0, 0.0);
    let (pictures, scale) = (pictures(graph, view, SMALL), f64::from(SMALL) / (20.0 * 3f64.sqrt()));
    let [before, large, small, after] = [0, 1, 2, 3].map(|frame| patch(&pictures[frame], 1));
    assert_eq!([before.0, after.0], [0.0; 2]);
    assert_within(&[large.0.sqrt(), small.0.sqrt()], &[20.0 * scale, 10.0 * scale], 2.0);
    assert_within(&small.1, &[100.0 + 5.0 * scale, 100.0 - 5.0 * scale], 1.0);
    // Its normals lean outward at the corners, and the light comes from the upper left.
    assert!(at(&pictures[1], [60.0, 60.0])[1] > at(&pictures[1], [140.0, 140.0])[1] + 50);
}

#[test]
fn a_mesh_and_a_volume_hide_each_other_by_depth_unless_the_mesh_is_translucent() {
    let seen = |azimuth: f64, opacity: f64| {
        let mut graph = Graph::new();
        let ball = Layer::new(source(&mut graph, vec![ball()])).rendering(Rendering::Surface).colors([RED]);
        let behind = Layer::new(source(&mut graph, vec![cube([8.0, 12.0, 10.0], 16.0)])).colors([GREEN]);
        let view = View::new([ball.opacity(1.0), behind.opacity(opacity)]).panes(Panes::ThreeD);
        let picture = pictures(graph, view.seen_from(azimuth, 0.0), SMALL).remove(0);
        [0, 1].map(|channel| patch(&picture, channel).0 / ball_scale().powi(2))
    };
    // These are square millimetres, and half a pixel around the cube is 11 of them.
    let disk = 36.0 * std::f64::consts::PI;
    assert_within(&seen(0.0, 1.0), &[disk, 256.0 - disk], 12.0);
    assert_within(&seen(180.0, 1.0), &[0.0, 256.0], 12.0);
    assert_within(&seen(180.0, 0.5), &[disk, 256.0 - disk], 12.0);
}

#[test]
fn a_mesh_is_outlined_on_the_planes_that_cut_it() {
    let mut graph = Graph::new();
    let blank = Layer::new(source(&mut graph, vec![volume(EXTENT, placed(), |_| 0)]));
    // It reaches from 1 to 5 in x, so the plane through the middle, at 6, misses it.
    let mesh = Layer::new(source(&mut graph, vec![cube([103.0, -39.0, 18.0], 4.0)])).colors([GREEN]);
    let picture = pictures(graph, View::new([blank, mesh]).panes(Panes::All), SIDE).remove(0);
    let pane = |x, y| patch(&image::imageops::crop_imm(&picture, x, y, 480, 480).to_image(), 1);
    let center = [3.0, 5.5, 11.0 / 3.0];
    // The crosshair's lines cover a little of it.
    assert_within(&pane(0, 0).1, &on_screen(0, center), 2.0);
    assert_within(&pane(0, 482).1, &[on_screen(2, center)[0], on_screen(2, center)[1] - 482.0], 2.0);
    assert_eq!(pane(482, 0).0, 0.0);
    let [x, y] = on_screen(0, [1.0, 5.75, 4.0]);
    assert!(at(&picture, [x, y])[1] > 100 && at(&picture, [x + 4.0, y]) == [0; 3]);
}

#[test]
fn a_pipeline_file_chooses_one_plane_and_keeps_its_keys_when_it_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut graph = Graph::new();
    let frames = source(&mut graph, vec![volume(EXTENT, placed(), speckle)]);
    let writer = graph.add(FileWriter::create(folder.join("v.mha")).unwrap());
    graph.connect(frames, writer.input).unwrap();
    graph.run().unwrap();
    let text = r#"
        version = 1
        nodes.v = { type = "source", path = "v.mha" }
        [[views]]
        panes = "x"
        crosshair = [101, -40, 19]
        azimuth = 45
        layers = [{ from = "v", rendering = "maximum", transfer = [[0, 0, 0, 0, 0], [255, 1, 1, 1, 1]] }]
    "#;
    std::fs::write(folder.join("p.toml"), text).unwrap();
    std::fs::write(folder.join("bad.toml"), text.replace("\"x\"", "\"w\"")).unwrap();
    cineflow(folder, &["run", "bad.toml", "-o", "null"], 1, &["line 5", "`panes`", "planes, 3d"]);
    let file = PipelineFile::open(folder.join("p.toml")).unwrap();
    file.build(&Registry::default(), &Default::default()).unwrap().save(folder.join("saved.toml")).unwrap();
    let saved = std::fs::read_to_string(folder.join("saved.toml")).unwrap();
    assert!(["azimuth = 45", "maximum", "transfer"].iter().all(|key| saved.contains(key)), "{saved}");
    cineflow(folder, &["run", "saved.toml", "--render", "--size=480x480", "-o", "x.png"], 0, &[]);
    let picture = image::open(folder.join("x.png")).unwrap().to_rgb8();
    for [y, z] in [[0, 0], [5, 4], [8, 6]] {
        let [right, down] = on_screen(1, [1.0, y as f64, z as f64]);
        assert_eq!(at(&picture, [right - 482.0, down]), [speckle([1, y, z]); 3]);
    }
}

//! `reslice`, `project` and `render-volume`, against SciPy, NumPy, a plain ray caster and formulas.

use cineflow::frame::{AnyImage, ValueRange};
use cineflow::nodes::{RayCaster, Viewpoint, volume_space};
use cineflow::*;

use crate::numpy::NumPy;
use crate::support::*;

const TILTED: [[f64; 3]; 3] = [[0.6, 0.8, 0.0], [-0.64, 0.48, 0.6], [0.48, -0.36, 0.8]];
const LEFT_HANDED: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0]];
/// A ray ends once it can change by only a level; half a level more is for rounding.
const A_LEVEL: f64 = 1.2 / 255.0;

fn python() -> NumPy {
    let mut numpy = NumPy::start();
    numpy.run(&format!("use({:?})", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/volumes/looking.py")));
    numpy
}

fn geometry(direction: [[f64; 3]; 3]) -> Geometry {
    Geometry::default()
        .with_spacing([0.4, 0.7, 1.1])
        .with_origin([40.0, -15.0, 7.0])
        .with_direction(direction)
}

/// The volume that `code` gives, and Python for its space, which is worked out there.
fn placed(numpy: &mut NumPy, code: &str, direction: [[f64; 3]; 3]) -> (Image, String) {
    let [array] = numpy.given([code]);
    let space = format!("c_[array({direction:?}).T * [0.4, 0.7, 1.1], [40, -15, 7]]");
    let shape = array.shape();
    let spec = ImageSpec::new(shape[2], shape[1], array.dtype()).with_depth(shape[0]);
    let spec = spec.with_channels(shape.get(3).copied().unwrap_or(1)).with_geometry(geometry(direction));
    let bytes = array.read_bytes().unwrap();
    let copy = |pixels: &mut [u8]| {
        pixels.copy_from_slice(&bytes);
        Ok(())
    };
    (Image::filled(spec, copy).unwrap(), space)
}

/// A volume of `extent` whose values are a function of the place in space.
fn drawn<T: array::Element>(extent: [usize; 3], geometry: Geometry, value: impl Fn([f64; 3]) -> T) -> Image {
    let [width, height, depth] = extent;
    let spec = ImageSpec::new(width, height, T::DTYPE).with_depth(depth).with_geometry(geometry);
    let voxel =
        |at: usize| [at % width, at / width % height, at / (width * height)].map(|index| index as f64);
    Image::new(spec, (0..spec.pixels()).map(|at| value(geometry.position(voxel(at)).unwrap())).collect())
        .unwrap()
}

fn middle(volume: &ImageSpec) -> [f64; 3] {
    volume.geometry().position(volume.extent().map(|side| (side - 1) as f64 / 2.0)).unwrap()
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

fn through(image: &Image, steps: &str) -> Result<Image> {
    let (image, registry, (keep, kept)) = (image.clone(), Registry::default(), collector::<AnyImage>());
    let source = Pipeline::new(Generate::new(move |_| Ok(Some(image.clone()))).length(1));
    let mut graph =
        steps.split(' ').try_fold(source, |so_far, step| so_far.step(&registry, step))?.end(keep)?;
    graph.set_gpu(Gpu::current()?);
    graph.run()?;
    Ok(Image::clone(&values(&kept)[0]))
}

fn array_of(image: &Image, steps: &str) -> Array {
    through(image, steps).unwrap_or_else(|error| panic!("{steps}: {error}")).array().clone()
}

fn color_at(picture: &Image, [x, y]: [usize; 2]) -> Vec<u8> {
    let spec = picture.spec();
    pixels::<u8>(picture)[(y * spec.width() + x) * spec.channels()..][..spec.channels()].to_vec()
}

#[test]
fn reslice_matches_map_coordinates() {
    let mut numpy = python();
    let plane = "reslice:normal=1,-2,0.7,right=3,1,1,point=39.31,-8.13,14.27,spacing=0.53,width=31,height=22";
    let same = "[39.31, -8.13, 14.27], [1, -2, 0.7], [3, 1, 1], 0.53, (22, 31)";
    for (code, direction) in [("rng.random((11, 13, 17), 'f4')", TILTED), ("blobs(9, 14, 21)", TILTED)] {
        let (volume, space) = placed(&mut numpy, code, direction);
        for (more, options, tolerance) in [
            // Positions are in f32.
            ("", "", 1e-5),
            (",border=repeat", "mode='nearest'", 1e-5),
            (",interpolation=nearest,border=3", "0, cval=3", 0.0),
        ] {
            let expected = format!("resliced(a, {space}, {same}, {options})");
            numpy.same_picture(array_of(&volume, &format!("{plane}{more}")), &expected, tolerance);
        }
    }
    let (labels, space) = placed(&mut numpy, "blobs(9, 14, 21) // 50 * 7", TILTED);
    let cut = array_of(&labels, &format!("as-labels {plane}"));
    numpy.same_picture(cut, &format!("resliced(a, {space}, {same}, 0)"), 0.0);
}

#[test]
fn each_pixel_of_a_reslice_lies_where_its_value_came_from() {
    let field = |[x, y, z]: [f64; 3]| (x + 2.0 * y - 3.0 * z) as f32;
    for direction in [TILTED, LEFT_HANDED] {
        let volume = drawn([17, 13, 11], geometry(direction), field);
        for step in ["", "normal=1,0,0,", "normal=0.2,1,-1,spacing=0.3,", "right=1,1,1,width=9,"] {
            let cut = through(&volume, &format!("reslice:{step}border=-9999")).unwrap();
            let (width, to_voxels) = (cut.spec().width(), volume_space(volume.spec()).inverse().unwrap());
            let mut inside = 0;
            for (at, value) in pixels::<f32>(&cut).into_iter().enumerate() {
                let pixel = [(at % width) as f64, (at / width) as f64, 0.0];
                let place = cut.spec().geometry().position(pixel).unwrap();
                let voxel = to_voxels.source_of(place);
                if (0..3).all(|axis| (0.01..[15.99, 11.99, 9.99][axis]).contains(&voxel[axis])) {
                    assert!((value - field(place)).abs() < 1e-3, "{step}: {value} at {place:?}");
                    inside += 1;
                }
            }
            assert!(inside > 100, "{step}");
        }
    }
}

#[test]
fn a_plain_reslice_is_the_middle_slice() {
    let bare = Image::new(ImageSpec::new(7, 6, DType::U8).with_depth(5), noise(210, 1)).unwrap();
    let tilted = bare.with_geometry(geometry(TILTED).with_spacing([0.3; 3]));
    for volume in [bare, tilted] {
        let [cut, slice] = ["reslice", "slice"].map(|step| through(&volume, step).unwrap());
        assert_eq!(pixels::<u8>(&cut), pixels::<u8>(&slice));
        assert_eq!(cut.spec().spacing().is_some(), slice.spec().spacing().is_some());
        assert_within(&cut.spec().geometry().origin(), &slice.spec().geometry().origin(), 1e-9);
    }
}

#[test]
fn project_matches_numpy_and_lies_in_the_middle() {
    let mut numpy = python();
    for code in ["blobs(9, 14, 21)", "sample('f4', 5, 1, 7)", "sample('i2', 4, 6, 5, 3) * 3000"] {
        let (volume, _) = placed(&mut numpy, code, TILTED);
        for (name, axis) in [("x", 2), ("y", 1), ("z", 0)] {
            for (method, function, tolerance) in
                [("maximum", "max", 0.0), ("minimum", "min", 0.0), ("mean", "mean", 1e-6)]
            {
                let flat = through(&volume, &format!("project:{method},axis={name}")).unwrap();
                assert_eq!(flat.spec().dtype(), volume.spec().dtype());
                assert_within(&middle(flat.spec()), &middle(volume.spec()), 1e-9);
                numpy.same_picture(flat.array(), &format!("a.{function}({axis})"), tolerance);
            }
        }
    }
}

#[test]
fn rays_match_a_plain_ray_caster() {
    let mut numpy = python();
    // The function is clear again at 150.
    let rows = "[[40,1,0,0,0],[120,0,1,0,0.5],[150,0,1,1,0],[255,1,1,1,0.9]]";
    let picture = format!("render-volume:width=37,height=30,transfer={rows}");
    // Bytes are packed, and other types read as they are.
    for (code, direction) in [("blobs(19, 26, 35)", TILTED), ("blobs(17, 9, 24).astype('i2')", LEFT_HANDED)] {
        let (volume, space) = placed(&mut numpy, code, direction);
        for (more, options) in [
            ("", ""),
            (
                ",azimuth=-110,elevation=-50,zoom=1.7,shading=0",
                "azimuth=-110, elevation=-50, zoom=1.7, shading=False",
            ),
            (",perspective=50,clip-normal=1,-2,1,step=1.3", "perspective=50, clip=[1, -2, 1], step=1.3"),
            (",azimuth=0,elevation=0,clip-normal=1,2,0.1", "azimuth=0, elevation=0, clip=[1, 2, 0.1]"),
        ] {
            let expected = format!("rendered(a, {space}, (30, 37), {rows}, {options})");
            numpy.same_picture(array_of(&volume, &format!("{picture}{more}")), &expected, A_LEVEL);
        }
        let expected = format!("rendered(a, {space}, (30, 37), {rows}, 'maximum')");
        numpy.same_picture(array_of(&volume, &format!("{picture},mode=maximum")), &expected, A_LEVEL);
    }
}

#[test]
fn no_lone_voxel_is_skipped() {
    let mut numpy = python();
    for shape in ["(17, 25, 33)", "(1, 9, 8)", "(16, 1, 1)"] {
        let code = format!("(rng.random({shape}) < 9 / prod({shape}) ** 0.7).astype('u1') * 255");
        let (volume, space) = placed(&mut numpy, &code, TILTED);
        let rows = "[[0, 1, 1, 1, 0], [255, 1, 1, 1, 1]]";
        let expected =
            format!("rendered(a, {space}, (60, 60), {rows}, 'maximum', azimuth=200, perspective=20)");
        let step = "render-volume:maximum,width=60,azimuth=200,perspective=20";
        numpy.same_picture(array_of(&volume, step), &expected, A_LEVEL);
    }
}

#[test]
fn an_even_slab_hides_as_beer_and_lambert_say_whatever_the_step() {
    let slab = drawn([30, 9, 12], geometry(LEFT_HANDED), |_| 255u8);
    let shown = |millimetres: f64| 255.0 * (1.0 - 0.9f64.powf(millimetres / 0.4));
    let white = RenderVolume::default().opacity(0.1).colors(vec![Color::WHITE]);
    let caster = RayCaster::new(&slab, ValueRange::of_type(DType::U8)).unwrap();
    let view = Viewpoint::around(slab.spec(), [9, 9]);
    let ending = |depth: f32| Image::from_vec(9, 9, vec![depth; 81]).unwrap();
    for step in [0.1, 0.5, 3.7] {
        for (depths, thickness) in [(None, 6.3), (Some(ending(-1.15)), 2.0), (Some(ending(-4.0)), 0.0)] {
            let picture = caster.render(&white.clone().step(step), &view, depths.as_ref()).unwrap();
            let seen: Vec<f64> = color_at(&picture, [4, 4]).into_iter().map(f64::from).collect();
            assert_within(&seen, &[shown(thickness); 4], 0.6);
        }
    }
    let picture =
        through(&slab, "render-volume:width=9,azimuth=0,elevation=0,opacity=0,background=#204060").unwrap();
    assert_eq!(color_at(&picture, [4, 4]), [0x20, 0x40, 0x60]);
    assert_eq!(picture.spec().spacing(), None);
}

#[test]
fn a_ball_is_round_and_lit_by_its_slope_in_any_grid() {
    for direction in [TILTED, LEFT_HANDED] {
        let center = geometry(direction).position([29.5, 17.5, 11.5]).unwrap();
        let ball = drawn([60, 36, 24], geometry(direction), |place| -distance(place, center) as f32);
        let picture = through(&ball, "render-volume:surface,min=-10,max=0,colors=red,width=65").unwrap();
        let pixel = Viewpoint::around(ball.spec(), [65, 65]).pixel;
        for (at, color) in pixels::<u8>(&picture).chunks(3).enumerate() {
            let aside = ((at % 65) as f64 - 32.0).hypot((at / 65) as f64 - 32.0) * pixel / 10.0;
            let facing = (1.0 - aside * aside).sqrt();
            let shine = 0.2 * facing.powi(16);
            let expected = [(0.3 + 0.7 * facing + shine).min(1.0), shine, shine].map(|share| 255.0 * share);
            let seen: Vec<f64> = color.iter().copied().map(f64::from).collect();
            match aside {
                // Blending between voxels moves the surface a little, which counts most at the rim.
                ..0.95 => assert_within(&seen, &expected, 3.0),
                1.01.. => assert_eq!(color, [0; 3]),
                _ => {}
            }
        }
    }
}

#[test]
fn the_patients_left_is_on_the_right_from_the_front_however_the_voxels_are_stored() {
    for direction in [TILTED, LEFT_HANDED] {
        let [x, y, z] = geometry(direction).position([29.5, 17.5, 11.5]).unwrap();
        // They lie to the left, toward the head, and in front.
        let balls = [[x + 7.0, y, z], [x, y, z + 7.0], [x, y - 7.0, z]];
        let label =
            |place| balls.iter().position(|ball| distance(place, *ball) < 2.5).map_or(0, |at| at as u8 + 1);
        let labels = drawn([60, 36, 24], geometry(direction), label);
        let seen = |camera: &str| {
            let step = format!("as-labels render-volume:width=45,shading=0,colors=red,lime,blue,{camera}");
            let picture = through(&labels, &step).unwrap();
            [[29, 22], [22, 15], [22, 22], [15, 22], [22, 29]].map(|pixel| color_at(&picture, pixel))
        };
        let [red, green, blue, black] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [0; 3]];
        assert_eq!(seen("azimuth=0,elevation=0"), [red, green, blue, black, black]);
        assert_eq!(seen("azimuth=90,elevation=0"), [black, green, red, blue, black]);
        assert_eq!(seen("azimuth=0,elevation=90"), [red, black, green, black, blue]);
        assert_eq!(seen("azimuth=0,elevation=0,clip-normal=0,-1,0")[2], black);
    }
}

#[test]
fn a_point_is_drawn_where_the_viewpoint_projects_it() {
    let spot = geometry(TILTED).position([12.0, 25.0, 8.0]).unwrap();
    let labels = drawn([60, 36, 24], geometry(TILTED), |place| u16::from(distance(place, spot) < 2.0));
    let mut view =
        Viewpoint::around(labels.spec(), [90, 70]).turned(-70.0, 35.0).with_perspective(60.0).zoomed(1.2);
    view.center[0] += 2.0;
    let picture =
        RayCaster::of_labels(&labels).unwrap().render(&RenderVolume::default(), &view, None).unwrap();
    let covered: Vec<usize> = (0..90 * 70)
        .zip(pixels::<u8>(&picture).chunks(4))
        .filter(|(_, rgba)| rgba[3] > 0)
        .map(|(at, _)| at)
        .collect();
    let mean = |part: fn(usize) -> usize| {
        covered.iter().map(|&at| part(at) as f64).sum::<f64>() / covered.len() as f64
    };
    let seen = view.project(spot).unwrap();
    assert_within(&[mean(|at| at % 90), mean(|at| at / 90)], &seen[..2], 0.4);
    assert_within(&view.unproject(seen), &spot, 1e-9);
}

#[test]
fn every_type_and_colors_give_the_picture_of_bytes() {
    let mut numpy = python();
    let (volume, _) = placed(&mut numpy, "blobs(19, 14, 22)", TILTED);
    let step = "render-volume:width=24,colors=white";
    let numbers = |steps: &str| {
        pixels::<u8>(&through(&volume, steps).unwrap()).into_iter().map(f64::from).collect::<Vec<_>>()
    };
    let expected = numbers(step);
    assert!(expected.iter().any(|level| *level > 100.0));
    for before in ["cast:f16", "cast:u32", "cast:f64", "rgb"] {
        assert_within(&numbers(&format!("{before} {step}")), &expected, 1.0);
    }
    let mask = "threshold:100 render-volume:width=24";
    assert_eq!(numbers("threshold:100 cast:i64 as-labels render-volume:width=24"), numbers(mask));
}

#[test]
fn a_volume_in_slabs_gives_the_same_pictures() {
    let limits = interop::wgpu::Limits {
        max_storage_buffer_binding_size: 16 << 10,
        max_storage_buffers_per_shader_stage: 32,
        ..Default::default()
    };
    let small_bindings = gpu_with(limits);
    let volume =
        || drawn([27, 26, 25], geometry(TILTED), |[x, y, z]| (200.0 * (x * y * z / 900.0).sin()) as u8);
    for steps in ["render-volume:width=24", "cast:i16 render-volume:width=24", "reslice:1,2,3", "project"] {
        let levels =
            || Vec::from_iter(pixels::<u8>(&through(&volume(), steps).unwrap()).into_iter().map(f64::from));
        assert_within(&small_bindings.scope(levels), &levels(), 1.0);
    }
}

#[test]
fn nan_is_clear() {
    let holed =
        drawn([12, 12, 12], geometry(LEFT_HANDED), |[_, y, _]| if y < -19.0 { f32::NAN } else { 1.0 });
    for mode in ["blend", "maximum", "surface"] {
        let step =
            format!("render-volume:{mode},min=0,max=1,opacity=1,colors=red,width=9,azimuth=0,elevation=0");
        assert_eq!(color_at(&through(&holed, &step).unwrap(), [4, 4])[0], 255, "{mode}");
    }
}

#[test]
fn moving_the_camera_or_a_plane_compiles_nothing() {
    let volume = drawn([9, 8, 7], geometry(TILTED), |[x, ..]| x as u8);
    let gpu = modest_gpu();
    gpu.scope(|| {
        through(&volume, "render-volume:width=16").unwrap();
        through(&volume, "reslice:normal=1,1,0,width=8,height=8").unwrap();
        let compiled = gpu.activity().compilations;
        for step in [
            "render-volume:width=16,azimuth=1,elevation=2,zoom=3,perspective=40,center=1,2,3,step=1",
            "render-volume:width=16,min=3,max=90,opacity=0.9,shading=0,colors=red,clip-normal=1,2,3,background=blue",
            "reslice:normal=3,1,2,point=40,-12,9,spacing=0.1,width=8,height=8",
        ] {
            through(&volume, step).unwrap();
            assert_eq!(gpu.activity().compilations, compiled, "{step}");
        }
    });
}

#[test]
fn mistakes_are_refused_with_their_mend() {
    let volume = drawn([9, 8, 7], geometry(TILTED), |[x, ..]| x as u8);
    for (steps, words) in [
        ("slice reslice", &["a volume", "--volume"][..]),
        ("slice project", &["a volume"]),
        ("slice render-volume", &["a volume"]),
        ("reslice:normal=0,0,0", &["normal", "a direction"]),
        ("reslice:normal=0,0,1,right=0,0,-2", &["right", "along `normal`"]),
        ("reslice:0.6,0.8,0,right=0.48,-0.36,0.8,spacing=0.0001", &["smaller"]),
        ("as-labels project:mean", &["method", "labels"]),
        ("render-volume:min=9,max=9", &["max", "above `min`"]),
        ("render-volume:clip-point=1,2,3", &["clip-normal"]),
        ("render-volume:transfer=9,1,1,1,0;3,1,1,1,1", &["transfer", "rising order"]),
        ("render-volume:transfer=0,0,0,0,0;9,255,255,255,1", &["transfer", "from 0 to 1"]),
        ("render-volume:transfer=0,0,0,0,0;9,1,1,1,1,min=3", &["min", "not both"]),
        ("as-labels render-volume:min=3", &["min", "labels"]),
    ] {
        assert_mentions(through(&volume, steps), words);
    }
    let flat = volume.with_geometry(geometry([[1.0, 0.0, 0.0]; 3]));
    assert_mentions(through(&flat, "render-volume"), &["one plane"]);
    // A camera that is absurdly far away sees nothing, and its rays end.
    through(&volume, "render-volume:width=8,center=1e30,1e30,-1e30").unwrap();
}

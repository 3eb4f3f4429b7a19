//! `surface`, against formulas and scikit-image's marching cubes.

use std::collections::HashMap;
use std::f64::consts::PI;

use cineflow::array::Element;
use cineflow::*;

use crate::numpy::NumPy;
use crate::support::*;

pub(super) fn volume<T: Element>(extent: [usize; 3], mut value: impl FnMut([f64; 3]) -> T) -> Image {
    let [width, height, depth] = extent;
    let place =
        |index: usize| [index % width, index / width % height, index / width / height].map(|at| at as f64);
    let values = (0..width * height * depth).map(|index| value(place(index))).collect();
    Image::new(ImageSpec::new(width, height, T::DTYPE).with_depth(depth), values).unwrap()
}

/// A volume of seeded noise, with each byte turned into a value.
pub(super) fn noisy<T: Element>(extent: [usize; 3], value: impl Fn(u8) -> T) -> Image {
    let mut bytes = noise(extent.iter().product(), 5).into_iter();
    volume(extent, |_| value(bytes.next().unwrap()))
}

pub(super) fn through(volume: &Image, steps: &str) -> Result<Mesh> {
    let (registry, volume, (keep, kept)) = (Registry::default(), volume.clone(), collector());
    let source = Pipeline::new(Generate::new(move |_| Ok(Some(volume.clone()))).length(1));
    let pipeline = steps.split(' ').try_fold(source, |pipeline, step| pipeline.step(&registry, step))?;
    let mut graph = pipeline.end(keep)?;
    graph.set_gpu(Gpu::current()?);
    graph.run()?;
    Ok(values(&kept).remove(0))
}

/// Every side of a triangle is that of exactly one other, which runs the other way, and no two vertices coincide.
#[track_caller]
pub(super) fn assert_watertight(mesh: &Mesh) {
    let mut sides: Vec<_> = mesh.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    sides.sort_unstable();
    assert!(sides.windows(2).all(|pair| pair[0] != pair[1]), "two triangles run along a side the same way");
    assert!(sides.iter().all(|&(a, b)| a != b && sides.binary_search(&(b, a)).is_ok()), "there is a hole");
    sides.dedup_by_key(|side| side.0);
    assert_eq!(sides.len(), mesh.vertices().len(), "a vertex has no triangle");
    let mut places: Vec<_> = mesh.vertices().iter().map(|vertex| vertex.map(f32::to_bits)).collect();
    places.sort_unstable();
    assert!(places.windows(2).all(|pair| pair[0] != pair[1]), "two vertices coincide");
    assert!(mesh.volume().unwrap() > 0.0);
}

#[track_caller]
fn assert_sizes(mesh: &Mesh, expected: [f64; 2], share: f64) {
    let found = [mesh.area(), mesh.volume().unwrap()];
    let is_near = |which: usize| (found[which] / expected[which] - 1.0).abs() <= share;
    assert!(is_near(0) && is_near(1), "the area and volume are {found:?}, not {expected:?}");
}

/// Vertices less edges plus faces: 2 for each closed body, less 2 for each of its handles.
fn euler_number(mesh: &Mesh) -> i64 {
    mesh.vertices().len() as i64 - mesh.triangles().len() as i64 / 2
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn a_sphere_lies_in_the_volumes_space_and_faces_outward() {
    const RADIUS: f64 = 9.0;
    let upright = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let turned = [[0.6, 0.8, 0.0], [0.0, 0.0, 1.0], [0.8, -0.6, 0.0]];
    let mirrored = [[0.6, 0.8, 0.0], [0.0, 0.0, -1.0], [0.8, -0.6, 0.0]];
    let sheared = [[1.0, 0.0, 0.0], [0.28, 0.96, 0.0], [0.0, 0.0, 1.0]];
    for direction in [upright, turned, mirrored, sheared] {
        let geometry = Geometry::default().with_spacing([0.3, 0.5, 0.8]).with_origin([-40.0, 7.0, 120.0]);
        let geometry = geometry.with_direction(direction);
        let centre = geometry.position([34.2, 20.6, 12.9]).unwrap();
        let ball =
            volume([70, 43, 27], |at| (RADIUS - distance(geometry.position(at).unwrap(), centre)) as f32);
        let mesh = cineflow::apply(Surface::at(0.0), ball.with_geometry(geometry)).unwrap();
        assert_watertight(&mesh);
        assert_eq!((euler_number(&mesh), mesh.is_in_millimetres()), (2, true));
        // Flat triangles cut under the sphere by about 0.02 mm.
        assert_sizes(&mesh, [4.0 * PI * RADIUS.powi(2), 4.0 / 3.0 * PI * RADIUS.powi(3)], 0.005);
        for (vertex, normal) in mesh.vertices().iter().zip(mesh.normals()) {
            let vertex = vertex.map(f64::from);
            assert!((distance(vertex, centre) - RADIUS).abs() < 0.01, "{vertex:?}");
            let outward = [0, 1, 2].map(|axis| (vertex[axis] - centre[axis]) / RADIUS);
            assert!(distance(normal.map(f64::from), outward) < 0.1, "{normal:?} at {vertex:?}");
        }
    }
}

#[test]
fn a_torus_without_a_spacing_is_measured_in_voxels() {
    let torus = volume([44, 45, 17], |[x, y, z]| ((x - 21.3).hypot(y - 22.1) - 13.0).hypot(z - 8.2) as f32);
    let mesh = through(&torus, "expr:6.5-v surface:0").unwrap();
    assert_watertight(&mesh);
    assert_eq!((euler_number(&mesh), mesh.is_in_millimetres()), (0, false));
    assert_sizes(&mesh, [4.0 * PI * PI * 13.0 * 6.5, 2.0 * PI * PI * 13.0 * 6.5 * 6.5], 0.01);
    let table = mesh.to_table().unwrap();
    assert_eq!(table.columns(), ["vertices", "triangles", "area_px2", "volume_px3"]);
    assert_eq!(
        [table.number(0, "area_px2"), table.number(0, "volume_px3")],
        [Some(mesh.area()), mesh.volume()]
    );
}

fn scikit_image() -> NumPy {
    let mut numpy = NumPy::start();
    numpy.run(&format!("use({:?})", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/nodes/references.py")));
    numpy
}

#[track_caller]
fn assert_like_scikit_image(numpy: &mut NumPy, code: &str, steps: &str, peer: &str) {
    let [values, sizes] = numpy.given([code, &format!("array(surface_sizes({peer}))")]);
    let (mesh, sizes) = (through(&Image::from_array(values).unwrap(), steps).unwrap(), sizes.read().unwrap());
    assert_sizes(&mesh, [sizes[0], sizes[1]], 0.01);
}

#[test]
fn rough_surfaces_have_scikit_images_area_and_volume() {
    let mut numpy = scikit_image();
    let radius = "sqrt(((indices((26, 27, 28)) - 12.7) ** 2).sum(0))";
    let noisy_ball = format!("pad(9 - {radius} + rng.normal(0, 2, (26, 27, 28)), 1, constant_values=-9)");
    for (code, steps, peer) in [
        (noisy_ball.as_str(), "surface:0", "a, 0"),
        ("pad(rng.random((20, 21, 22)), 1).astype('f4')", "surface:0.5", "a, 0.5"),
        ("pad(picture('u1', 22, 21, 20), 1)", "surface:128", "a, 128"),
        ("pad(picture('u2', 22, 21, 20), 1)", "surface", "a, None"),
        (&format!("({radius} < 9).astype('u1')"), "surface", "a, 0.5"),
        // At exactly 0.5, scikit-image bores tunnels where a mask's voxels meet along an edge.
        ("pad(picture('u1', 22, 21, 20), 1)", "threshold:100 surface", "a >= 100, 0.499"),
    ] {
        assert_like_scikit_image(&mut numpy, code, steps, peer);
    }
}

#[test]
#[ignore = "needs the public data"]
fn real_volumes_have_scikit_images_area_and_volume() {
    let mut numpy = scikit_image();
    for name in ["SpinePhantom_NN_MEAN", "SonixRP_TRUS_D70mm_LN_MEAN"] {
        let code = format!("pad(read_volume({:?}), 1)", data().join(format!("plus/{name}.mha")));
        for level in [50.0, 200.5] {
            assert_like_scikit_image(&mut numpy, &code, &format!("surface:{level}"), &format!("a, {level}"));
        }
    }
}

#[test]
fn every_volume_gives_a_watertight_surface() {
    const AWKWARD: [f32; 8] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, 1e-30, f32::MAX, -1.0, 1.0];
    let far = Geometry::default().with_spacing([0.05; 3]).with_origin([900.0, -2000.0, 0.0]);
    // Rows that end before, at and after the end of a word of bits, with the border and without.
    for extent in [[1, 9, 7], [62, 3, 2], [63, 1, 3], [64, 4, 1], [65, 3, 3], [131, 9, 8]] {
        assert_watertight(
            &through(&noisy(extent, |byte| AWKWARD[usize::from(byte % 8)]), "surface:0").unwrap(),
        );
        // A third of these values equal the level.
        let few = noisy(extent, |byte| byte % 3).with_geometry(far);
        assert_watertight(&through(&few, "surface:1").unwrap());
        assert_watertight(&through(&few, "surface:label=1").unwrap());
    }
    // This has each choice of inside corners, with many ways to join them.
    let rough = noisy([24, 24, 24], |byte| byte);
    let mesh = through(&rough, "surface").unwrap();
    assert_watertight(&mesh);
    assert_eq!(modest_gpu().scope(|| through(&rough, "surface")).unwrap(), mesh);
}

#[test]
fn each_vertex_lies_where_a_plain_loop_finds_the_level() {
    let extent @ [width, height, _] = [67, 5, 4];
    let rough = noisy(extent, |byte| i16::from(byte) - 200);
    let (values, strides) = (pixels::<i16>(&rough), [1, width, width * height]);
    let mut expected = HashMap::new();
    for (index, axis) in (0..values.len()).flat_map(|index| (0..3).map(move |axis| (index, axis))) {
        let voxel = [0, 1, 2].map(|axis| index / strides[axis] % extent[axis]);
        if voxel[axis] + 1 < extent[axis] {
            let [from, to] = [index, index + strides[axis]].map(|index| f32::from(values[index]) + 60.5);
            expected.extend((from * to < 0.0).then(|| ((voxel, axis), from / (from - to))));
        }
    }
    for vertex in through(&rough, "surface:level=-60.5,closed=false").unwrap().vertices() {
        // The others are in the middles of cells.
        if let [axis] = Vec::from_iter((0..3).filter(|axis| vertex[*axis].fract() != 0.0))[..] {
            let share = expected.remove(&(vertex.map(|along| along as usize), axis)).unwrap();
            assert!((vertex[axis].fract() - share).abs() < 1e-4, "{vertex:?}");
        }
    }
    assert_eq!(expected.len(), 0);
}

#[test]
fn a_saddle_decides_whether_voxels_on_a_diagonal_are_joined() {
    let pair = volume([2, 2, 1], |[x, y, _]| if x == y { 10u8 } else { 0 });
    for (steps, bodies) in [("surface:4", 1), ("surface:6", 2), ("as-labels surface", 1)] {
        assert_eq!(euler_number(&through(&pair, steps).unwrap()), 2 * bodies, "{steps}");
    }
}

#[test]
fn an_object_is_capped_at_the_volumes_edge_unless_it_is_left_open() {
    let ramp = volume([6, 5, 4], |[x, ..]| x as u8);
    let closed = through(&ramp, "surface:2.25").unwrap();
    assert_watertight(&closed);
    assert_eq!(closed.bounds(), Some([[2.25, -0.5, -0.5], [5.5, 4.5, 3.5]]));
    let open = through(&ramp, "surface:2.25,closed=false").unwrap();
    assert_eq!((open.area(), open.volume(), open.is_closed()), (12.0, None, false));
    assert_eq!(open.bounds(), Some([[2.25, 0.0, 0.0], [2.25, 4.0, 3.0]]));
    assert!(open.normals().iter().all(|normal| *normal == [-1.0, 0.0, 0.0]));
    assert_eq!(open.to_table().unwrap().get(0, "volume_px3"), Some(&Value::Unset));
}

#[test]
fn every_element_type_gives_the_same_surface() {
    let rough = noisy([9, 6, 5], |byte| byte % 100);
    let [of_level, of_label] = ["surface", "surface:label=7"].map(|step| through(&rough, step).unwrap());
    assert!(!of_level.is_empty() && !of_label.is_empty());
    for dtype in ["i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] {
        assert_eq!(through(&rough, &format!("cast:to={dtype} surface")).unwrap(), of_level, "{dtype}");
        assert_eq!(
            through(&rough, &format!("cast:to={dtype} surface:label=7")).unwrap(),
            of_label,
            "{dtype}"
        );
    }
}

#[test]
fn labels_are_compared_exactly() {
    // These are one number in f32. A lone voxel gives an octahedron.
    const LABEL: u32 = 1 << 30;
    let two = volume([5, 1, 1], |[x, ..]| [LABEL, 0, LABEL + 1, 0, 0][x as usize]);
    let wide = volume([5, 1, 1], |[x, ..]| [-1, 0, 1i64 << 40, 0, 0][x as usize]);
    for labels in [&two, &wide] {
        let all = cineflow::apply(Surface::new(), Labels::new(labels.clone()).unwrap()).unwrap();
        assert_sizes(&all, [2.0 * 3f64.sqrt(), 2.0 / 6.0], 1e-12);
    }
    let second = cineflow::apply(Surface::new().label(LABEL + 1), Labels::new(two).unwrap()).unwrap();
    assert_eq!(second.bounds(), Some([[1.5, -0.5, -0.5], [2.5, 0.5, 0.5]]));
}

#[test]
fn a_volume_without_a_surface_gives_an_empty_mesh() {
    let (flat, holed) = (volume([5, 4, 3], |_| 7u8), volume([5, 4, 3], |_| f32::NAN));
    let thin = noisy([5, 4, 1], |byte| byte);
    for (volume, step) in [
        (&flat, "surface"),
        (&flat, "surface:7"),
        (&flat, "surface:1e300"),
        (&flat, "surface:label=300"),
        (&flat, "surface:3,closed=false"),
        (&holed, "surface"),
        (&thin, "surface:closed=false"),
    ] {
        let mesh = through(volume, step).unwrap();
        assert_eq!(
            (mesh.is_empty(), mesh.bounds(), mesh.area(), mesh.volume()),
            (true, None, 0.0, Some(0.0))
        );
    }
}

#[test]
fn refusals_name_the_mend() {
    let rough = noisy([9, 9, 9], |byte| byte);
    assert_mentions(through(&rough, "surface:max-triangles=500"), &["`surface`", "500", "`gaussian`"]);
    assert_mentions(through(&rough, "surface:level=3,label=3"), &["`level`", "`label`"]);
    assert_mentions(through(&rough, "slice surface"), &["a volume", "`reconstruct`", "`--volume`"]);
    assert_mentions(through(&rough, "rgb surface"), &["one channel"]);
    assert_mentions(through(&rough, "surface gaussian"), &["Mesh", ".stl"]);
    assert_mentions(Mesh::new(vec![[0.0; 3]; 3], vec![[0, 1, 3]]), &["triangle 0", "3 vertices"]);
    assert_mentions(Mesh::new(vec![[0.0; 3], [0.0, f32::NAN, 0.0]], Vec::new()), &["vertex 1", "finite"]);
}

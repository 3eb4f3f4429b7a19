//! Tensors: their shape through nodes, files and tables, and how the viewer shows them.

use cineflow::frame::AnyImage;
use cineflow::pipeline::SourceOptions;
use cineflow::*;

use crate::support::*;

/// A tensor whose elements count up from `first`.
fn counting(shape: &[usize], first: f32) -> Tensor {
    let values = Array::from_iter((0..shape.iter().product()).map(|index: usize| first + index as f32));
    let shape: Vec<isize> = shape.iter().map(|length| *length as isize).collect();
    Tensor::from_array(values.reshape(&shape).unwrap()).unwrap()
}

fn playing(tensors: Vec<Tensor>) -> Pipeline {
    let count = tensors.len() as u64;
    Pipeline::new(Generate::new(move |index| Ok(Some(tensors[index as usize].clone()))).length(count))
}

fn write(pipeline: Pipeline, path: &std::path::Path) -> Result<Report> {
    pipeline.write(path, &Default::default())?.run()
}

#[test]
fn a_spec_keeps_its_shape_until_its_size_changes() {
    let spec = ImageSpec::tensor(&[1, 2, 3, 4, 5], DType::Bool).unwrap();
    assert_eq!((spec.extent(), spec.dtype(), spec.spacing()), ([5, 4, 6], DType::U8, None));
    assert_eq!(spec.with_dtype(DType::F32).with_size(5, 4).shape(), [1, 2, 3, 4, 5]);
    assert_eq!(spec.with_size(4, 5).shape(), [6, 5, 4]);
    assert_eq!(ImageSpec::tensor(&[], DType::F32).unwrap().to_string(), "a () tensor of f32");
    assert_mentions(ImageSpec::tensor(&[1; 9], DType::F32), &["at most 8 axes"]);
    assert_mentions(ImageSpec::tensor(&[0, usize::MAX, 3], DType::F32), &["4 GiB"]);
}

#[test]
fn npy_files_keep_a_tensors_shape_and_are_read_as_tensors() {
    let folder = tempfile::tempdir().unwrap();
    for shape in [&[][..], &[3], &[1, 3], &[2, 5, 3], &[1, 2, 1, 3, 1, 1, 2, 1]] {
        let tensors = vec![counting(shape, 0.0), counting(shape, 100.0)];
        for name in ["stack.npy", "one_#.npy"] {
            let path = folder.path().join(name);
            write(playing(tensors.clone()), &path).unwrap();
            let (keep, kept) = collector::<Tensor>();
            Pipeline::open(&path, &SourceOptions::default()).unwrap().end(keep).unwrap().run().unwrap();
            let back: Vec<_> =
                values(&kept).iter().map(|one| (one.spec().shape(), pixels::<f32>(one))).collect();
            assert_eq!(back, Vec::from_iter(tensors.iter().map(|one| (shape.to_vec(), pixels::<f32>(one)))));
        }
        let stacked: Vec<u64> = [2].into_iter().chain(shape.iter().map(|length| *length as u64)).collect();
        assert_eq!(read_npy::<f32>(&folder.path().join("stack.npy")).0, stacked);
        assert_eq!(read_npy::<f32>(&folder.path().join("one_1.npy")).0, stacked[1..]);
    }
}

#[test]
fn tensors_that_change_in_length_or_are_empty_are_listed_or_get_a_file_each() {
    let folder = tempfile::tempdir().unwrap();
    let found =
        || playing(vec![counting(&[1, 1, 2], 0.1), counting(&[1, 0, 2], 0.0), counting(&[1, 2, 2], 5.0)]);
    write(found(), &folder.path().join("found.csv")).unwrap();
    assert_eq!(
        std::fs::read_to_string(folder.path().join("found.csv")).unwrap(),
        "frame,time_s,row,value_0,value_1\n0,,0,0.1,1.1\n2,,0,5,6\n2,,1,7,8\n"
    );
    write(found(), &folder.path().join("found_#.npy")).unwrap();
    assert_eq!(read_npy::<f32>(&folder.path().join("found_1.npy")), (vec![1, 0, 2], Vec::new()));
    assert_mentions(write(found(), &folder.path().join("found.npy")), &["(1, 0, 2)", "put `#`"]);
    let cast = found().step(&Registry::default(), "cast:u8").unwrap().discard().unwrap();
    assert_mentions(cast.run(), &["(1, 0, 2)"]);
}

#[test]
fn only_cast_makes_an_image_of_a_tensor() {
    let (folder, registry) = (tempfile::tempdir().unwrap(), Registry::default());
    let scores = || playing(vec![counting(&[1, 5, 2, 3], 0.0)]);
    for name in ["x.mha", "x.nrrd", "x.nii", "x.png", "x.gif"] {
        assert_mentions(write(scores(), &folder.path().join(name)), &["(1, 5, 2, 3)", ".npy"]);
    }
    assert_mentions(scores().step(&registry, "gaussian"), &["Tensor", "`cast`"]);
    let (keep, kept) = collector::<AnyImage>();
    scores().step(&registry, "cast:f32").unwrap().end(keep).unwrap().run().unwrap();
    assert_eq!(values(&kept)[0].spec().shape(), [5, 2, 3]);
}

/// The viewer's picture of a tensor, as a function of x and y from 0 to 1.
fn shown(tensor: Tensor) -> impl Fn(f64, f64) -> [u8; 3] {
    const SIDE: usize = 120;
    let (keep, kept) = collector::<Image>();
    let viewer = Viewer::new().size(SIDE as u32, SIDE as u32);
    playing(vec![tensor]).render(viewer).unwrap().end(keep).unwrap().run().unwrap();
    let rgb = pixels::<u8>(&values(&kept)[0]);
    move |x, y| rgb.as_chunks().0[(y * SIDE as f64) as usize * SIDE + (x * SIDE as f64) as usize]
}

#[test]
fn the_viewer_tiles_slices_and_plots_vectors() {
    let first = Array::from_iter((0..100).map(|index| (index / 25) as f32)).reshape(&[1, 4, 5, 5]);
    let last = Array::from_iter((0..100).map(|index| (index % 4) as f32)).reshape(&[1, 5, 5, 4]);
    for classes in [first, last] {
        let color = shown(Tensor::from_array(classes.unwrap()).unwrap());
        let grays = [(0.25, 0.4), (0.75, 0.4), (0.25, 0.75), (0.75, 0.75)].map(|(x, y)| color(x, y)[0]);
        assert_eq!(grays, [0, 85, 170, 255]);
    }
    let color = shown(counting(&[1, 50], 0.0));
    let is_line = |x: f64, y: &u32| matches!(color(x, f64::from(*y) / 100.0), [0..120, 180..=255, _]);
    let [left, right] = [0.3, 0.7].map(|x| (0..100).find(|y| is_line(x, y)).unwrap());
    assert!(right + 20 < left, "the line is at {left} and then at {right}");
    assert_eq!(shown(counting(&[0, 6], 0.0))(0.5, 0.5), [0; 3]);
}

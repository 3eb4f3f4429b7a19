//! FAST's classes for volumes in `.fpl` files.

use cineflow::*;
use tempfile::TempDir;

use crate::support::*;

const IMPORTER: &str = "ProcessObject volume ImageFileImporter\nAttribute filename $CURRENT_PATH$v.mha\n";
const MASK: &str = "ProcessObject mask BinaryThresholding\nAttribute lower-threshold 230\nInput 0 volume\n";

/// A folder with `v.mha`, a ball that is brightest in its middle, and `p.fpl` with these objects after its importer.
fn folder_with(dtype: DType, objects: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let spec = ImageSpec::new(22, 20, DType::U8).with_depth(18);
    let ball = |at: usize| {
        let [x, y, z] = [at % 22, at / 22 % 20, at / (22 * 20)].map(|index| index as f64 - 9.0);
        (400.0 - 45.0 * x.hypot(y).hypot(z)) as u8
    };
    let volume = Image::new(spec, (0..spec.pixels()).map(ball).collect()).unwrap();
    let volume = volume.with_geometry(Geometry::default().with_spacing([0.5, 0.6, 0.7]));
    let source = Generate::new(move |_| Ok(Some(volume.clone()))).length(1);
    let writer = FileWriter::create(folder.path().join("v.mha")).unwrap();
    source.then(Cast::to(dtype)).then(writer).run().unwrap();
    std::fs::write(folder.path().join("p.fpl"), format!("{IMPORTER}{objects}")).unwrap();
    folder
}

#[track_caller]
fn written(folder: &TempDir, arguments: &str, output: &str) -> Vec<u8> {
    let arguments = Vec::from_iter(["run"].into_iter().chain(arguments.split(' ')).chain(["-o", output]));
    cineflow(folder.path(), &arguments, 0, &[]);
    std::fs::read(folder.path().join(output)).unwrap()
}

/// The colors in the viewer's picture of the file.
fn shown(folder: &TempDir) -> Vec<[u8; 3]> {
    cineflow(folder.path(), &["run", "p.fpl", "--render", "-o", "view.png"], 0, &[]);
    image::open(folder.path().join("view.png")).unwrap().into_rgb8().pixels().map(|pixel| pixel.0).collect()
}

fn share(colors: &[[u8; 3]], is_counted: impl Fn([u8; 3]) -> bool) -> f64 {
    colors.iter().filter(|color| is_counted(**color)).count() as f64 / colors.len() as f64
}

fn is_green([red, green, blue]: [u8; 3]) -> bool {
    green > red.max(blue).saturating_add(50)
}

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > green.max(blue).saturating_add(50)
}

fn as_toml(folder: &TempDir) -> String {
    cineflow(folder.path(), &["convert", "p.fpl", "-o", "p.toml"], 0, &[]);
    std::fs::read_to_string(folder.path().join("p.toml")).unwrap()
}

#[test]
fn an_image_slicer_is_a_slice() {
    for (attributes, step) in [("X", "slice:x"), ("y\nAttribute slice-nr 4", "slice:y,index=4")] {
        let slicer = format!("ProcessObject cut ImageSlicer\nAttribute orthogonal-slice-plane {attributes}");
        let objects = format!("{slicer}\nInput 0 volume\nRenderer labels SegmentationRenderer\nInput 0 cut");
        let folder = folder_with(DType::U8, &objects);
        assert!(written(&folder, "p.fpl", "a.npy") == written(&folder, &format!("v.mha {step}"), "b.npy"));
        assert!(as_toml(&folder).contains("as-labels"));
    }
    let folder = folder_with(DType::U8, "ProcessObject cut ImageSlicer\nInput 0 volume");
    cineflow(folder.path(), &["run", "p.fpl", "-o", "null"], 1, &["line 3", "orthogonal-slice-plane"]);
}

#[test]
fn an_extracted_surface_is_written_and_drawn() {
    let surface = "ProcessObject mesh SurfaceExtraction\nAttribute threshold 90\nInput 0 volume";
    let folder =
        folder_with(DType::U8, &format!("{surface}\nRenderer triangles TriangleRenderer\nInput 0 mesh"));
    assert!(written(&folder, "p.fpl", "a.ply") == written(&folder, "v.mha surface:level=90", "b.ply"));
    assert!(share(&shown(&folder), is_green) > 0.02);
}

#[test]
fn each_volume_renderer_draws_in_3d_with_fasts_look() {
    let drawn = |dtype, renderer: &str| {
        let folder = folder_with(dtype, &format!("Renderer rays {renderer}\nInput 0 volume\nView view rays"));
        assert!(as_toml(&folder).contains("3d"));
        shown(&folder)
    };
    let [large, small] = ["", "\nAttribute threshold 250"]
        .map(|threshold| share(&drawn(DType::U8, &format!("ThresholdVolumeRenderer{threshold}")), is_green));
    // The radii are about 9 and 3 voxels.
    assert!(small > 0.001 && (5.0..14.0).contains(&(large / small)), "{large}, {small}");
    let maximum = drawn(DType::U8, "MaximumIntensityProjection");
    assert!(share(&maximum, |color| color == [255; 3]) > 0.5 * small);
    // FAST takes i16 for a CT scan, in which these values are blood.
    assert!(share(&drawn(DType::I16, "AlphaBlendingVolumeRenderer"), is_red) > small);
    let echoes = drawn(DType::U8, "AlphaBlendingVolumeRenderer");
    assert!(share(&echoes, |color| color[2] > 60) > small && echoes != maximum);
}

#[test]
fn a_slicer_window_shows_planes_with_labels() {
    let window = "Window window SlicerWindow\nAttribute opacity 1\nAttribute label-colors 1 red";
    let folder = folder_with(DType::U8, &format!("{MASK}{window}\nInput 1 mask\nInput 0 volume"));
    assert!(as_toml(&folder).contains("planes"));
    let colors = shown(&folder);
    assert!(share(&colors, |color| color == [255, 0, 0]) > 0.01);
    assert!(share(&colors, |[red, green, blue]| red > 100 && red == green && red == blue) > 0.01);
    assert!(written(&folder, "p.fpl", "a.npy") == written(&folder, "v.mha", "b.npy"));
}

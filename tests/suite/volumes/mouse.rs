//! A volume in the viewer's window, driven by keys and mouse.

use cineflow::*;
use image::RgbImage;

use super::viewing::volume;
use crate::support::*;
use crate::viewer::Open;

/// One volume has no timeline, so this leaves 602×602 pixels from 0, 32: four panes of 300, and 30 for a voxel.
const SIZE: &str = "--size=912x658";

fn open(more: &[&str]) -> Open {
    let folder = tempfile::tempdir().unwrap();
    let geometry = Geometry::default().with_spacing([1.0; 3]);
    // One row of each plane tells its slice, and the rest is the same in all.
    let volume = volume([10; 3], geometry, |voxel| match voxel {
        [8, 8, z] => 100 + z as u8,
        [x, 8, 1] => 150 + x as u8,
        [1, y, 8] => 200 + y as u8,
        _ => 10,
    });
    let writer = FileWriter::create(folder.path().join("v.mha")).unwrap();
    Generate::new(move |_| Ok(Some(volume.clone()))).length(1).then(writer).run().unwrap();
    Open::running(&mut command(folder.path(), &[&["run", "v.mha", SIZE], more].concat()), folder)
}

/// The x, y and z of the planes that are shown.
fn slices(shot: &RgbImage) -> [u8; 3] {
    let gray = |x: u32, y: u32| shot.get_pixel(x, 32 + y)[0];
    [
        gray(302 + 37, 247).wrapping_sub(150),
        gray(37, 302 + 37).wrapping_sub(200),
        gray(247, 247).wrapping_sub(100),
    ]
}

fn space(shot: &RgbImage) -> RgbImage {
    image::imageops::crop_imm(shot, 302, 334, 300, 300).to_image()
}

#[test]
fn the_mouse_and_the_keys_move_the_planes_and_turn_the_volume() {
    let viewer = open(&[]);
    let shows =
        |expected: [u8; 3]| viewer.display.wait_until(&viewer.window, |shot| slices(shot) == expected);
    // A gesture that is lost on a busy machine is made again. None of these does more the second time.
    let shows_after = |gesture: &dyn Fn(), expected: [u8; 3]| {
        viewer.display.wait_until(&viewer.window, |shot| (slices(shot) != expected).then(gesture).is_none())
    };
    let first = shows([5; 3]);
    viewer.act(&format!("windowfocus --sync {}", viewer.window));
    shows_after(&|| viewer.click([75, 32 + 105]), [2, 3, 5]);
    shows_after(&|| viewer.drag([302 + 45, 32 + 45], [302 + 225, 32 + 195]), [2, 6, 7]);
    shows_after(&|| viewer.click([135, 334 + 75]), [4, 6, 7]);
    // The pointer has been seen over the plane across y, so that is the one that steps.
    viewer.act("click --repeat 8 5");
    shows([4, 0, 7]);
    viewer.act("key Up key Up key Down");
    shows([4, 1, 7]);
    viewer.act("key Page_Up");
    let before = shows([4, 9, 7]);
    viewer.display.wait_until(&viewer.window, |shot| {
        (space(shot) == space(&before)).then(|| viewer.drag([400, 480], [500, 500])).is_none()
    });
    viewer.display.wait_until(&viewer.window, |shot| {
        (slices(shot) != [5; 3] || space(shot) != space(&first)).then(|| viewer.act("key r")).is_none()
    });
}

#[test]
fn the_plain_window_shows_a_mesh() {
    let viewer = open(&["surface:level=50", "--plain"]);
    let is_tan = |color: &&image::Rgb<u8>| color[0] > color[1] && color[1] > color[2].saturating_add(20);
    viewer.display.wait_until(&viewer.window, |shot| shot.pixels().filter(is_tan).count() > 10_000);
}

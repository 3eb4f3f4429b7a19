//! The edges of both schedules of `non-local-means`. `filters.rs` has it on every kind of image.

use super::*;

fn check_settings(input: &str, settings: &[(u32, u32, f64)]) {
    let mut numpy = python();
    let image = [image(&mut numpy, input)];
    for (patch, window, h) in settings {
        let steps = format!("non-local-means:patch={patch},window={window},h={h}");
        let reference = format!("non_local_means(a, {patch}, {window}, {h})");
        compare(&mut numpy, &image, false, (&steps, &reference, LOOSE));
    }
}

#[test]
fn every_patch_matches_the_reference_across_ragged_tiles() {
    // In noise, `h` must grow with the patch, or only the middle pixel would count.
    let settings = [(1, 9, 0.2), (3, 3, 0.5), (5, 13, 0.8), (7, 5, 1.2), (9, 7, 1.5), (11, 11, 2.0)];
    check_settings("picture('f4', 11, 124)", &settings);
}

#[test]
fn the_widest_window_matches_the_reference_on_a_smaller_image() {
    check_settings("picture('f4', 4, 9)", &[(11, 63, 2.0)]);
}

use cineflow::*;
use proptest::prelude::*;

use crate::support::*;

proptest! {
    #![proptest_config(seeded(12))]
    #[test]
    fn every_pixel_is_its_table_entry(width in 1..70usize, height in 1..40usize, seed: u64) {
        let (table, gray) = (noise(768, seed), noise_image(width, height, seed + 1));
        let entry = |i: u8| [0, 1, 2].map(|channel| table[3 * usize::from(i) + channel]);
        let colored = apply(Colormap::from_fn(entry), gray.clone()).unwrap();
        prop_assert_eq!(colored.spec().shape(), [height, width, 3]);
        prop_assert_eq!(pixels::<u8>(&colored), pixels::<u8>(&gray).into_iter().flat_map(entry).collect::<Vec<_>>());
    }
}

fn entries(map: Colormap, image: Image) -> Vec<u8> {
    pixels::<u8>(&apply(map, image).unwrap()).into_iter().step_by(3).collect()
}

#[test]
fn other_types_map_through_a_range() {
    let gray = Colormap::default;
    assert_eq!(entries(gray(), row(&[0u16, 257, 32896, 65535])), [0, 1, 128, 255]);
    assert_eq!(entries(gray(), row(&[-128i8, 0, 127])), [0, 128, 255]);
    assert_eq!(
        entries(gray(), row(&[-1.0f32, 0.6, 5.4, 7.0, f32::NAN, f32::INFINITY])),
        [0, 51, 204, 255, 0, 255]
    );
    assert_eq!(entries(gray().range(-60.0, 0.0), row(&[-70.0f64, -48.0, -12.0, 3.0])), [0, 51, 204, 255]);
    assert_eq!(entries(gray().range(-5e12, 0.0), row(&[i64::MIN, -4_000_000_000_000, 1])), [0, 51, 255]);
    assert_eq!(entries(gray().range(200.0, 100.0), row(&[0u8, 180, 255])), [255, 51, 0]);
}

#[test]
fn labels_are_their_own_entries() {
    let labels = Labels::new(row(&[0u16, 1, 2, 999])).unwrap();
    assert_eq!(
        pixels::<u8>(&apply(Colormap::from_fn(|i| [i, 0, 9]), labels).unwrap()),
        [0, 0, 9, 1, 0, 9, 2, 0, 9, 255, 0, 9]
    );
}

#[test]
fn named_maps_have_their_published_colors() {
    let colors =
        |name| pixels::<u8>(&apply(Colormap::named(name).unwrap(), row(&[0u8, 128, 129, 255])).unwrap());
    assert_eq!(colors("red-blue"), [0, 0, 0, 0, 0, 128, 129, 0, 0, 255, 0, 0]);
    // Matplotlib's: #440154, #21918c, #20928c, #fde725. `colorous` interpolates, within one level.
    let published = [0x44, 0x01, 0x54, 0x21, 0x91, 0x8c, 0x20, 0x92, 0x8c, 0xfd, 0xe7, 0x25];
    assert!(colors("Viridis").into_iter().zip(published).all(|(ours, theirs)| ours.abs_diff(theirs) <= 1));
    assert_mentions(Colormap::named("virdis"), &["did you mean `viridis`"]);
}

#[test]
fn geometry_and_depth_are_kept() {
    let geometry = Geometry::default().with_spacing([0.2, 0.3, 0.4]).with_origin([1.0, 2.0, 3.0]);
    let spec = ImageSpec::new(3, 2, DType::U8).with_depth(5).with_geometry(geometry);
    let colored =
        apply(Colormap::named("red-blue").unwrap(), Image::new(spec, noise(30, 1)).unwrap()).unwrap();
    assert_eq!(*colored.spec(), spec.with_channels(3));
    assert_eq!(pixels::<u8>(&colored), red_blue(&noise(30, 1)));
}

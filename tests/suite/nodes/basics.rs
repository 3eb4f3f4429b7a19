use cineflow::array::Element;
use cineflow::*;
use proptest::prelude::*;

use crate::support::*;

fn cast<I: Element, O: Element>(values: &[I]) -> Vec<O> {
    pixels(&apply(Cast::to(O::DTYPE), row(values)).unwrap())
}

/// Values at and around every type's ends and rounding ties.
fn awkward_floats() -> Vec<f64> {
    let powers = [-149, -140, -126, -24, -14, 0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 127, 128, 300]
        .map(|power| 2f64.powi(power));
    let around = powers
        .into_iter()
        .flat_map(|power| [power, power - 0.5, power + 0.5, power - 1.0, power * 1.000_000_06, power * 0.7]);
    around.chain([0.0, 2.5, 3.5, 65519.0, 65520.0, f64::INFINITY]).flat_map(|value| [value, -value]).collect()
}

#[test]
fn casts_agree_with_rust_for_every_family_of_types() {
    let doubles = awkward_floats();
    // GPUs may flush f32 subnormals, which changes none of these results but f32 to f64.
    let floats: Vec<f32> =
        doubles.iter().map(|&value| value as f32).filter(|value| !value.is_subnormal()).collect();
    let longs: Vec<i64> =
        doubles.iter().map(|&value| value as i64).chain([(1 << 53) + 1, (1 << 60) + (1 << 36) + 1]).collect();
    macro_rules! check {
        ($values:expr => $($to:ty),*; |$value:ident, $target:ident| $expected:expr) => {$({
            type $target = $to;
            assert_eq!(cast::<_, $to>(&$values), $values.iter().map(|&$value| $expected).collect::<Vec<$to>>(), "to {}", stringify!($to));
        })*};
    }
    check!(doubles => u8, i16, i32, u32, i64, u64; |value, T| value.round_ties_even() as T);
    check!(floats => u8, i8, u16, i32, u32, i64; |value, T| value.round_ties_even() as T);
    check!(longs => i8, u32, i32, u64; |value, T| i128::from(value).clamp(T::MIN.into(), T::MAX.into()) as T);
    check!(longs => f32, f64; |value, T| value as T);
    check!([0, 1 << 63, u64::MAX] => f32, f64; |value, T| { let value: u64 = value; value as T });
    check!([i32::MIN, -1, 0, 300, i32::MAX] => u8, u32, i16, i64; |value, T| i128::from(value).clamp(T::MIN.into(), T::MAX.into()) as T);
    check!(floats => f64; |value, T| T::from(value));
    check!(floats => f16; |value, T| T::from_f32(value));
    let normal: Vec<f64> = doubles.iter().copied().filter(|&value| !(value as f32).is_subnormal()).collect();
    check!(normal => f32; |value, T| value as T);
    assert_eq!(cast::<f32, i32>(&[f32::NAN]), [0]);
    assert_eq!(cast::<f64, u8>(&[f64::NAN]), [0]);
    assert!(cast::<f64, f32>(&[f64::NAN])[0].is_nan());
}

#[test]
fn clip_and_threshold_compare_in_the_images_own_type() {
    assert_eq!(pixels::<u8>(&apply(Clip::new(19.5, 300.0), row(&[0u8, 20, 255])).unwrap()), [20, 20, 255]);
    assert_eq!(
        pixels::<i32>(&apply(Clip::new(None, 16_777_217.0), row(&[i32::MIN, 16_777_219])).unwrap()),
        [i32::MIN, 16_777_217]
    );
    let clipped = pixels::<f32>(&apply(Clip::new(-1.0, 1.0), row(&[-3.0, 0.25, f32::NAN])).unwrap());
    assert!(clipped[..2] == [-1.0, 0.25] && clipped[2].is_nan());
    assert_eq!(
        pixels::<u8>(&apply(Threshold::new(1.0, 2.0), row(&[0.99f32, 1.0, 2.0, 2.01, f32::NAN])).unwrap()),
        [0, 1, 1, 0, 0]
    );
    assert_eq!(
        pixels::<u8>(&apply(Threshold::at_least(16_777_217.0), row(&[16_777_216u32, 16_777_217])).unwrap()),
        [0, 1]
    );
    assert_eq!(pixels::<u8>(&apply(Threshold::new(None, -1.0), row(&[0u8, 9])).unwrap()), [0, 0]);
    assert_mentions(apply(Clip::new(2.0, 1.0), row(&[0u8])), &["`clip`", "swap"]);
    assert_eq!(pixels::<f64>(&apply(Clip::new(0.1, 0.7), row(&[0.0, 0.3, 1.0])).unwrap()), [0.1, 0.3, 0.7]);
    assert_eq!(pixels::<f64>(&apply(Median::new(3), row(&[0.5, 9.0, 0.25])).unwrap()), [0.5, 0.5, 0.25]);
    assert_mentions(apply(Median::new(3), row(&[1e9, 1e9 + 1.0])), &["median", "cast:to=f32"]);
    assert_mentions(apply(Median::new(3), row(&[0i64])), &["median.input", "input.output", "cast:to=f32"]);
}

#[test]
fn expressions_see_the_pixel_and_its_position() {
    let image = Image::from_vec(2, 2, vec![1u8, 2, 3, 200]).unwrap();
    assert_eq!(
        pixels::<u8>(&apply(Expr::new("2 * v + 10 * x + 100 * y"), image.clone()).unwrap()),
        [2, 14, 106, 255]
    );
    assert_eq!(
        pixels::<f32>(&apply(Expr::new("v > 2").to(DType::F32), image.clone()).unwrap()),
        [0.0, 0.0, 1.0, 1.0]
    );
    let pairs = apply(Expr::new("vec2(v, x)").channels(2), image.clone()).unwrap();
    assert_eq!(pixels::<u8>(&apply(Expr::new("v.x + v.y").channels(1), pairs).unwrap()), [1, 3, 3, 201]);
    assert_mentions(apply(Expr::new("v + w"), image.clone()), &["`expr`", "`v + w`", "`w`"]);
    assert_mentions(apply(Expr::new("v); } fn f() { (1"), image), &["one expression"]);
}

/// Every pixel's whole window, in f64.
fn direct_gaussian(
    values: &[u8],
    [depth, height, width, channels]: [usize; 4],
    sigma: f64,
    radius: i64,
) -> Vec<f64> {
    let bell = |offset: i64| (-0.5 * (offset as f64 / sigma).powi(2)).exp();
    let taps: Vec<[i64; 3]> = (-radius..=radius)
        .flat_map(|z| (-radius..=radius).flat_map(move |y| (-radius..=radius).map(move |x| [z, y, x])))
        .collect();
    let taps: Vec<_> = taps
        .into_iter()
        .filter(|tap| depth > 1 || tap[0] == 0)
        .map(|tap| (tap, tap.map(bell).iter().product::<f64>()))
        .collect();
    let total: f64 = taps.iter().map(|(_, weight)| weight).sum();
    let near =
        |at: usize, offset: i64, length: usize| (at as i64 + offset).clamp(0, length as i64 - 1) as usize;
    let blurred = |index: usize| {
        let (channel, x, y, z) = (
            index % channels,
            index / channels % width,
            index / channels / width % height,
            index / channels / width / height,
        );
        let at = |[dz, dy, dx]: [i64; 3]| {
            ((near(z, dz, depth) * height + near(y, dy, height)) * width + near(x, dx, width)) * channels
                + channel
        };
        taps.iter().map(|(tap, weight)| weight * f64::from(values[at(*tap)])).sum::<f64>() / total
    };
    (0..values.len()).map(blurred).collect()
}

#[test]
fn gaussian_matches_a_direct_sum() {
    // One pixel, one strip, ragged strips and workgroups, the widest fast window, odd widths, color, a volume.
    let cases = [
        ([1, 1, 1, 1], 3),
        ([1, 3, 4, 1], 3),
        ([1, 70, 132, 1], 3),
        ([1, 33, 8, 1], 4),
        ([1, 9, 12, 1], 0),
        ([1, 20, 16, 1], 6),
        ([1, 33, 67, 1], 3),
        ([1, 7, 5, 3], 2),
        ([4, 5, 6, 1], 2),
    ];
    for (shape @ [depth, height, width, channels], radius) in cases {
        let values = noise(shape.iter().product(), 3);
        let spec = ImageSpec::new(width, height, DType::U8)
            .with_channels(channels)
            .with_depth(Some(depth).filter(|&depth| depth > 1));
        let (image, blur) =
            (Image::new(spec, values.clone()).unwrap(), || Gaussian::new(1.5).size(2 * radius + 1));
        let expected = direct_gaussian(&values, shape, 1.5, radius.into());
        let exact = pixels::<f32>(&apply(Cast::to(DType::F32).then(blur()), image.clone()).unwrap());
        // f32 sums of values up to 255 stay within 1e-3; one wrong tap moves a pixel by about 0.1.
        assert_within(&exact.into_iter().map(f64::from).collect::<Vec<_>>(), &expected, 1e-3);
        let rounded = pixels::<u8>(&apply(blur(), image).unwrap());
        assert_within(&rounded.into_iter().map(f64::from).collect::<Vec<_>>(), &expected, 0.501);
    }
    assert_mentions(apply(Gaussian::new(1.0).size(4), row(&[0u8])), &["`gaussian`", "odd"]);
    assert_mentions(apply(Gaussian::new(-1.0), row(&[0u8])), &["`sigma`", "from 0.01 to 100"]);
}

proptest! {
    #![proptest_config(seeded(16))]
    #[test]
    fn flips_move_whole_pixels_of_any_size(size in [1..9usize, 1..5usize, 1..4usize], channels in 1..=4usize, axis in 0..3usize, width in 0..4usize) {
        fn check<T: Element + bytemuck::Pod + PartialEq + std::fmt::Debug>(size: [usize; 3], channels: usize, axis: usize) {
            let count = size.iter().product::<usize>() * channels;
            let values: Vec<T> = bytemuck::pod_collect_to_vec(&noise(count * size_of::<T>(), 5));
            let spec = ImageSpec::new(size[0], size[1], T::DTYPE).with_depth(size[2]).with_channels(channels);
            let flipped = apply([Flip::x, Flip::y, Flip::z][axis](), Image::new(spec, values.clone()).unwrap()).unwrap();
            let stride = channels * size[..axis].iter().product::<usize>();
            let mirrored = |index: usize| index - index / stride % size[axis] * stride + (size[axis] - 1 - index / stride % size[axis]) * stride;
            assert_eq!(pixels::<T>(&flipped), (0..count).map(|index| values[mirrored(index)]).collect::<Vec<_>>());
        }
        [check::<i8>, check::<i16>, check::<u32>, check::<u64>][width](size, channels, axis);
    }
}

use super::*;

const ANY_IMAGE: &[Case] = &[
    ("window-level:window=90,level=100 > u8", "(a - 55.0) / 90 * 255", SUMS),
    ("window-level:to=f32 > f32", "unit(a)", SUMS),
    ("normalize > f32", "levels(a) / 256", SUMS),
    ("normalize:z-score=true > f32", "(a - a.mean(dtype=float)) / (a.std(dtype=float) or 1)", SUMS),
    ("invert", "keeping_alpha(add(*black_and_white(a)) - a.astype(float), a)", 1e-7),
    ("gamma:0.45", "keeping_alpha(stored(unit(a) ** 0.45, a), a)", LOOSE),
    ("gray", "luma(a)", SUMS),
    ("gray rgb", "stack([luma(a)] * 3, -1)", SUMS),
    ("flip:y arithmetic:subtract,to=f32 > f32", "flip(a, len(spatial(a)) - 2) - a.astype(float)", SUMS),
    ("flip:y blend:0.25", "0.75 * flip(a, len(spatial(a)) - 2) + 0.25 * a", SUMS),
];

const BYTES: &[Case] = &[
    ("gamma:2.2", "exposure.adjust_gamma(a / 255, 2.2) * 255", LOOSE),
    ("enhance", "enhanced(a, 40)", EXACT),
    ("enhance:reject=0,color=false", "enhanced(a, 0)[..., 0]", EXACT),
    // One level, where a curve's value is within rounding of a half.
    ("equalize", "cv2.equalizeHist(a)", 1.0 / 250.0),
    ("clahe:limit=3,tiles=3,border=mirror", "cv2.createCLAHE(3, (3, 3)).apply(a)", 1.0 / 250.0),
    ("flip arithmetic:add", "cv2.add(a[:, ::-1], a)", EXACT),
    ("flip arithmetic:difference", "cv2.absdiff(a[:, ::-1], a)", EXACT),
    ("flip arithmetic:min", "minimum(a[:, ::-1], a)", EXACT),
    ("flip arithmetic:max", "maximum(a[:, ::-1], a)", EXACT),
    ("flip arithmetic:multiply,to=u16 > u16", "a[:, ::-1] * a.astype('u2')", EXACT),
    ("flip arithmetic:divide,to=f32 > f32", "where(a > 0, a[:, ::-1] / a, 0)", SUMS),
    ("invert flip merge-channels:third=input", "stack([255 - a[:, ::-1], 255 - a, a], -1)", EXACT),
    ("rgb blend:weight=0.5,other=input", "stack([a] * 3, -1)", EXACT),
];

#[test]
fn pointwise_nodes_match_their_formulas_on_any_image() {
    check(&[GRAY[0], GRAY[2], COLOR, "picture('f4', 2, 3, 5, 4)"], ANY_IMAGE);
}

#[test]
fn bytes_match_opencv_and_scikit_image() {
    check(&["arange(256, dtype='u1').reshape(16, 16)", "picture('u1', 45, 63)"], BYTES);
}

#[test]
fn invert_is_exact_for_long_integers_and_takes_another_white() {
    check(&["edges('u4')[None]", "edges('i4')[None]"], &[("invert", "~a", EXACT)]);
    check(&["picture('u1', 3, 5).astype('u2')"], &[("invert:max=4095", "4095 - a", EXACT)]);
}

#[test]
fn equalizing_takes_other_types_colors_and_volumes() {
    // A value on a bin's edge may be counted on either side, which moves the curve by one pixel's share.
    check(&["picture('f4', 150, 131)", "picture('i2', 6, 40, 50)"], &[("equalize", "equalized(a)", 1e-3)]);
    let one_level = 1.0 / 200.0;
    let clahe = "cv2.createCLAHE(2, (4, 4)).apply";
    check(
        &["picture('u1', 32, 48, 3)"],
        &[
            ("equalize", "relit(cv2.equalizeHist, a)", 2.0 * one_level),
            ("clahe:tiles=4", &format!("relit({clahe}, a)"), 2.0 * one_level),
        ],
    );
    check(&["picture('u1', 5, 32, 48)"], &[("clahe:tiles=4", &format!("planes({clahe}, a)"), one_level)]);
    // One tile with no limit is plain equalization.
    check(&["picture('f4', 150, 131)"], &[("clahe:limit=256,tiles=1", "equalized(a)", 1e-3)]);
    check(&["full((5, 8), 77, 'u1')"], &[("equalize", "a", EXACT)]);
}

#[test]
fn mostly_black_frames_are_counted_in_many_parts() {
    let (one_level, clahe) = (1.0 / 200.0, "cv2.createCLAHE(3, (2, 2)).apply(a)");
    check(
        // Black has over 65,535 pixels. The tiles are first of whole quads, and then not.
        &["picture('u1', 400, 408) * (arange(408) > 250)", "picture('u1', 402, 410) * (arange(410) < 99)"],
        &[
            ("equalize", "cv2.equalizeHist(a)", one_level),
            ("clahe:limit=3,tiles=2", clahe, one_level),
            ("otsu", "otsu(a)", EXACT),
        ],
    );
    // The darkest level is not among the first lane's bins, and the mean is far above the spread.
    check(
        &["picture('u1', 400, 408) // 64 + 252"],
        &[("equalize", "cv2.equalizeHist(a)", one_level), ("otsu", "otsu(a)", EXACT)],
    );
    check(
        &["picture('u1', 128, 192)"],
        &[("clahe:tiles=64", "cv2.createCLAHE(2, (64, 64)).apply(a)", one_level)],
    );
}

#[test]
fn normalizing_skips_what_is_not_finite_and_keeps_precision_under_a_large_mean() {
    check(&["array([[nan, 2, inf, 4, -inf, 3]], 'f4')"], &[("normalize", "(a - 2) / 2", SUMS)]);
    check(&["picture('f4', 300, 301) * 8 + 4096"], &[(ANY_IMAGE[3].0, ANY_IMAGE[3].1, 1e-3)]);
    // The extremes are the first and the last pixel of several chunks, of which one has nothing finite.
    let lone_ends = "concatenate([[-7], full(9000, nan), linspace(0, 1, 4000), [9]])[None]";
    let (singles, doubles) = (format!("{lone_ends}.astype('f4')"), format!("{lone_ends} + 1e12"));
    check(&[&singles, &doubles], &[("normalize > f32", "(a - a[0, 0]) / 16", SUMS)]);
}

#[test]
fn channels_split_and_merge_exactly() {
    let swapped = "split-channels merge-channels:first=split-channels.third,second=split-channels.second,third=split-channels.first";
    check(
        &[COLOR, "picture('i4', 2, 3, 5, 4)"],
        &[(swapped, "a[..., 2::-1]", EXACT), ("channel:1", "a[..., 1]", EXACT)],
    );
    check(&["picture('f8', 3, 5, 2)"], &[("channel:1", "a[..., 1]", EXACT)]);
    assert_mentions(through(&noise_image(4, 4, 1), swapped), &["split-channels.input", "2 channels"]);
}

#[test]
#[ignore = "needs the public data"]
fn intensity_nodes_match_on_the_real_heart() {
    let tiles = ("clahe:limit=2,tiles=4", "cv2.createCLAHE(2, (4, 4)).apply(a)", 1.0 / 250.0);
    check(&[&heart("7")], &[ANY_IMAGE, &BYTES[..4], &BYTES[5..], &[tiles]].concat());
}

use super::*;

const ANY_IMAGE: &[Case] = &[
    ("box:5", "floats(ndimage.uniform_filter, a, 5)", SUMS),
    (
        "gaussian:sigma=3.5,border=mirror",
        "floats(ndimage.gaussian_filter, a, 3.5, radius=11, mode='mirror')",
        SUMS,
    ),
    ("sharpen:amount=2,sigma=2", "3.0 * a - 2 * floats(ndimage.gaussian_filter, a, 2, radius=6)", SUMS),
    (
        "convolve:kernel=1,-2,3,0.5;4,5,-6,1/4,to=f32 > f32",
        "flat(ndimage.convolve, a, [[1, -2, 3, 0.5], [4, 5, -6, 0.25]])",
        SUMS,
    ),
    ("median:3", "flat(ndimage.median_filter, a, 3)", EXACT),
    ("bilateral:sigma=1.5", "planes(lambda b: bilateral(b, 1.5, ptp(black_and_white(a)) / 10, 3), a)", LOOSE),
    (
        "non-local-means:patch=3,window=11,h=0.15",
        "planes(lambda b: non_local_means(b, 3, 11, 0.15), a)",
        LOOSE,
    ),
    ("srad:iterations=4,speckle=0.2,step=0.8", "planes(lambda b: srad(b, 4, 0.2, 0.8), a)", LOOSE),
];

const ONE_CHANNEL: &[Case] = &[
    ("gradient > f32", "gradient(a, False)", SUMS),
    ("gradient:sobel=true magnitude > f32", "linalg.norm(gradient(a, True), axis=-1)", SUMS),
];

const OTHER_SIZES: &[Case] = &[
    ("median:5", "flat(ndimage.median_filter, a, 5)", EXACT),
    ("median:size=9,border=reflect", "flat(ndimage.median_filter, a, 9, mode='reflect')", EXACT),
    ("median:19", "flat(ndimage.median_filter, a, 19)", EXACT),
    ("box:size=41,border=wrap", "floats(ndimage.uniform_filter, a, 41, mode='wrap')", SUMS),
    (
        "convolve:kernel=1;2;5,normalize=true,border=7",
        "flat(ndimage.convolve, a, [[1/8], [2/8], [5/8]], mode='constant', cval=7)",
        SUMS,
    ),
    (
        "non-local-means:patch=5,window=7,h=0.3,border=mirror",
        "non_local_means(a, 5, 7, 0.3, 'reflect')",
        LOOSE,
    ),
    ("non-local-means:patch=1,window=1", "a", SUMS),
    // The sum of terms of either sign is small beside them, and so its error is larger.
    ("laplacian-of-gaussian:1.5 > f32", "laplacian_of_gaussian(a, 1.5)", LOOSE),
];

#[test]
fn filters_match_their_references_on_any_image() {
    check(&ALL, ANY_IMAGE);
}

#[test]
fn filters_match_at_other_sizes_and_borders() {
    check(&GRAY[..2], OTHER_SIZES);
    check(&[GRAY[0], GRAY[1], VOLUME], ONE_CHANNEL);
    check(&[VOLUME], &OTHER_SIZES[7..]);
}

#[test]
fn blurs_match_on_either_side_of_each_change_of_kernel() {
    // A box gives its outermost pixels full weight, so one too many or too few shows.
    let cases = [1, 3, 9, 11, 33, 35, 97, 99, 601]
        .map(|size| (format!("box:{size}"), format!("floats(ndimage.uniform_filter, a, {size})")));
    let cases: Vec<Case> = cases.iter().map(|(steps, expected)| (&**steps, &**expected, SUMS)).collect();
    // Several tiles each way with ragged last ones, and planes that must not mix.
    check(&["picture('f4', 101, 108)"], &cases);
    check(&["picture('u1', 33, 64)"], &cases[1..4]);
    check(&["picture('f4', 5, 35, 36)"], &[cases[2], cases[5], cases[7]]);
}

#[test]
fn wide_windows_match() {
    let weights: Vec<String> = (0..4 * 18).map(|tap| (tap * 7 % 11 - 3).to_string()).collect();
    let rows: Vec<String> = weights.chunks(18).map(|row| row.join(",")).collect();
    let convolve = format!("convolve:kernel={},border=wrap", rows.join(";"));
    let convolved = format!("flat(ndimage.convolve, a, [[{}]], mode='wrap')", rows.join("],["));
    let cases = [
        (&*convolve, &*convolved, SUMS),
        ("median:7", "flat(ndimage.median_filter, a, 7)", EXACT),
        ("median:63", "flat(ndimage.median_filter, a, 63)", EXACT),
        ("bilateral:sigma=5,sigma-value=0.2", "bilateral(a, 5, 0.2, 10)", LOOSE),
        ("bilateral:sigma=0.1,sigma-value=0.2,size=7", "bilateral(a, 0.1, 0.2, 3)", LOOSE),
        ("dilate:size=19,shape=cross", "morphed(a, 19, 'cross', ndimage.maximum_filter)", EXACT),
    ];
    check(&["picture('f4', 21, 36)"], &cases);
    check(&[VOLUME], &cases[5..]);
}

#[test]
fn arithmetic_filters_take_wide_and_half_types() {
    check(&["picture('f8', 6, 8)", "picture('i2', 6, 7).astype('i8')"], &ANY_IMAGE[..1]);
    check(&["picture('f2', 6, 8)"], &[(ANY_IMAGE[0].0, ANY_IMAGE[0].1, 1e-3)]);
}

#[test]
fn medians_are_exact_for_every_family_of_types() {
    let inputs = [
        "picture('u4', 9, 12)",
        "picture('i4', 9, 12)",
        "picture('i1', 9, 12)",
        "(picture('f4', 9, 12) - 0.5).astype('f2')",
    ];
    check(&inputs, &[ANY_IMAGE[4], ("median:11", "flat(ndimage.median_filter, a, 11)", EXACT)]);
}

#[test]
fn a_nan_spreads_no_further_than_the_window() {
    let holed = "where(arange(24 * 40).reshape(24, 40) == 500, nan, picture('f4', 24, 40))";
    let cases = [
        ("box:19", "flat(ndimage.correlate, a, ones((19, 19)) / 361)", SUMS),
        ("box:35", "flat(ndimage.correlate, a, ones((35, 35)) / 1225)", SUMS),
        (
            "convolve:kernel=0,1,0;1,0,1;0,1,0",
            "flat(ndimage.convolve, a, [[0, 1, 0], [1, 0, 1], [0, 1, 0]])",
            SUMS,
        ),
    ];
    check(&[holed], &cases);
}

#[test]
#[ignore = "needs the public data"]
fn filters_match_on_the_real_heart() {
    let opencv = [
        ("median:7", "cv2.medianBlur(a, 7)", EXACT),
        // OpenCV takes its weights from tables, and rounds to one level either way.
        (
            "bilateral:sigma=2,sigma-value=30,size=9",
            "cv2.bilateralFilter(a, 9, 30, 2, borderType=cv2.BORDER_REPLICATE)",
            1.0 / 200.0,
        ),
    ];
    check(&[&heart("7")], &[ANY_IMAGE, ONE_CHANNEL, OTHER_SIZES, &opencv].concat());

    // OpenCV's h is for the mean of the squared differences: 255 × 0.15 × sqrt(2 / 9) is 18.03.
    let mut numpy = python();
    let frame = image(&mut numpy, &heart("7"));
    let smooth = through(&frame, "non-local-means:patch=3,window=11,h=0.15,border=mirror").unwrap();
    numpy.within_l2(smooth.array().astype(DType::F32), "cv2.fastNlMeansDenoising(a, None, 18, 3, 11)", 0.005);
}

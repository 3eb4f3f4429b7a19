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
    check(&[holed], &[("box:19", "flat(ndimage.correlate, a, ones((19, 19)) / 361)", SUMS)]);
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

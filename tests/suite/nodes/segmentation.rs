use super::*;

const MORPHOLOGY: &[Case] = &[
    ("erode", "morphed(a, 3, 'square', ndimage.minimum_filter)", EXACT),
    ("dilate:size=7,shape=disk", "morphed(a, 7, 'disk', ndimage.maximum_filter)", EXACT),
    (
        "open:size=7,border=0",
        "morphed(a, 7, 'square', ndimage.minimum_filter, ndimage.maximum_filter, mode='constant')",
        EXACT,
    ),
    (
        "close:size=5,shape=cross",
        "morphed(a, 5, 'cross', ndimage.maximum_filter, ndimage.minimum_filter)",
        EXACT,
    ),
];

const OF_LABELS: &[Case] = &[
    ("as-labels erode", "eroded_labels(a, 3, 'square')", EXACT),
    ("as-labels dilate:7", "dilated_labels(a, 7, 'square')", EXACT),
    ("as-labels open:size=3,shape=cross", "dilated_labels(eroded_labels(a, 3, 'cross'), 3, 'cross')", EXACT),
    (
        "as-labels close",
        "where(a != 0, a, eroded_labels(dilated_labels(a, 3, 'square'), 3, 'square'))",
        EXACT,
    ),
];

const COMPONENTS: &[Case] = &[
    ("as-labels connected-components > u32", "measure.label(a)", EXACT),
    ("as-labels connected-components:diagonal=false > u32", "measure.label(a, connectivity=1)", EXACT),
];

#[test]
fn morphology_is_exact() {
    check(&[GRAY[0], "picture('f4', 3, 67) - 0.5", COLOR, VOLUME], MORPHOLOGY);
    check(
        &[GRAY[0]],
        &[("erode:size=21,shape=disk", "morphed(a, 21, 'disk', ndimage.minimum_filter)", EXACT)],
    );
}

#[test]
fn one_label_never_turns_into_another() {
    check(&["regions('u1', 3, 37, 68)", "regions('i4', 2, 21, 19)"], OF_LABELS);
}

#[test]
fn components_are_numbered_as_in_scikit_image() {
    let noise = [
        "(rng.random((67, 95)) < 0.5).astype('u1')",
        "rng.integers(0, 4, (9, 11, 13), 'i2')",
        "rng.integers(0, 2, (70, 1), 'u4')",
        "ones((1, 1), 'u1')",
    ];
    check(&noise, COMPONENTS);
}

#[test]
fn components_survive_the_longest_paths() {
    check(
        &[
            "spiral(1201)",
            "comb(1201, 1201)",
            "comb(1201, 1201)[::-1]",
            "(rng.random((1201, 1201)) < 0.59).astype('u1')",
        ],
        COMPONENTS,
    );
}

#[test]
fn otsu_and_region_growing_match_scikit_image() {
    check(&[GRAY[0], GRAY[1], GRAY[2], VOLUME], &[("otsu > u8", "otsu(a)", EXACT)]);
    let cases = [
        (
            "region-growing:x=30,y=9,tolerance=40",
            "segmentation.flood(a.astype(int), (9, 30), tolerance=40)",
            EXACT,
        ),
        ("region-growing:x=30,y=9", "segmentation.flood(a, (9, 30))", EXACT),
        (
            "region-growing:x=30,y=9,min=90,max=250,diagonal=false",
            "grown(a, (9, 30), least=90, most=250, diagonal=False)",
            EXACT,
        ),
        ("region-growing:min=256", "0 * a", EXACT),
    ];
    check(&[GRAY[0]], &cases);
    check(
        &[VOLUME],
        &[("region-growing:x=1,y=2,z=3,tolerance=5000 > u8", "grown(a, (3, 2, 1), 5000)", EXACT)],
    );
}

const OVERLAY: Case = (
    "expr:floor(v/64) as-labels overlay:image=input,opacity=0.4,colors=red,#00ff80",
    "overlaid(a, a // 64, 0.4, [(255, 0, 0), (0, 255, 128)])",
    SUMS,
);

#[test]
fn the_overlay_blends_regions_and_draws_their_outlines() {
    check(&[GRAY[0], "picture('u1', 3, 5)"], &[OVERLAY]);
    assert_mentions(
        through(&noise_image(8, 8, 1), "otsu resize:4 overlay"),
        &["overlay.labels", "8x8", "4x4", "resize"],
    );
}

#[test]
#[ignore = "needs the public data"]
fn segmentation_matches_on_the_real_heart() {
    let cases = [
        ("otsu", "a > cv2.threshold(a, 0, 255, cv2.THRESH_OTSU)[0]", EXACT),
        (
            "region-growing:x=170,y=120,tolerance=25",
            "segmentation.flood(a.astype(int), (120, 170), tolerance=25)",
            EXACT,
        ),
        OVERLAY,
    ];
    check(&[&heart("7")], &[MORPHOLOGY, &cases].concat());
    check(&[&format!("{} // 64", heart("7"))], &[OF_LABELS, COMPONENTS].concat());
}

use super::*;

const ANY_SLICES: &[Case] = &[
    ("transpose", "planes(transpose, a)", EXACT),
    ("pad:size=2,left=9,top=0", "padded(a, (0, 2), (9, 2), 'edge')", EXACT),
    ("pad:size=11,border=mirror", "padded(a, (11, 11), (11, 11), 'reflect')", EXACT),
    ("pad:size=1,border=5", "padded(a, (1, 1), (1, 1), 'constant', constant_values=5)", EXACT),
    ("rotate:angle=90,expand=true,interpolation=cubic", "planes(rot90, a)", EXACT),
    ("rotate:-33", "flat(ndimage.rotate, a, -33, reshape=False, order=1)", LOOSE),
];

const PLANES: &[Case] = &[
    ("crop:x=2,y=1,width=3", "a[1:, 2:5]", EXACT),
    ("pad:size=11,border=reflect", "padded(a, (11, 11), (11, 11), 'symmetric')", EXACT),
    ("pad:size=11,border=wrap", "padded(a, (11, 11), (11, 11), 'wrap')", EXACT),
    ("resize:width=34,height=111,interpolation=nearest", "regridded(a, (111, 34), 'nearest')", EXACT),
    ("resize:width=101,height=20", "cv2.resize(a.astype(float), (101, 20))", LOOSE),
    ("resize:width=101,height=20,interpolation=cubic", "regridded(a, (20, 101), 'cubic')", LOOSE),
    (
        "resize:width=3,height=2,interpolation=area",
        "cv2.resize(a.astype(float), (3, 2), interpolation=cv2.INTER_AREA)",
        LOOSE,
    ),
    (
        "spacing:x=0.3,y=0.5 resample:x=0.4,interpolation=area",
        "regridded(a, [int(a.shape[0] * 1.25 + 0.5), int(a.shape[1] * 0.75 + 0.5)], 'area', (0.8, 4 / 3))",
        LOOSE,
    ),
    (
        "affine:matrix=0.9,0.3,-2.2,-0.2,1.1,1.4,border=9",
        "warped(a, [[0.9, 0.3, -2.2], [-0.2, 1.1, 1.4]], 1, 'grid-constant', 9)",
        LOOSE,
    ),
];

#[test]
fn geometry_nodes_move_pixels_as_their_references_do() {
    check(&ALL, ANY_SLICES);
}

#[test]
fn resizing_and_warping_match_opencv_and_scipy() {
    check(&[GRAY[0], GRAY[1], COLOR], PLANES);
}

#[test]
fn volumes_are_cut_and_resampled_in_three_dimensions() {
    let matrix = "affine:matrix=1,0.1,0,0.3;0,0.9,0.2,-0.5;0.1,0,1.2,0.25";
    let cases = [
        ("slice", "a[2]", EXACT),
        ("slice:axis=y,index=4", "a[:, 4]", EXACT),
        ("slice:axis=x,index=6", "a[:, :, 6]", EXACT),
        ("crop:z=1,depth=2,y=5", "a[1:3, 5:]", EXACT),
        ("pad:front=2,back=1", "pad(a, [(2, 1), (0, 0), (0, 0)], 'edge')", EXACT),
        ("resize:scale=2,interpolation=cubic", "regridded(a, (10, 12, 14), 'cubic')", LOOSE),
        ("resize:width=5,height=9,depth=2,interpolation=area", "regridded(a, (2, 9, 5), 'area')", LOOSE),
        (matrix, "warped(a, [[1, 0.1, 0, 0.3], [0, 0.9, 0.2, -0.5], [0.1, 0, 1.2, 0.25]], 1)", LOOSE),
    ];
    check(&[VOLUME], &cases);
    check(&["picture('i8', 5, 6, 7)"], &cases[..5]);
}

#[test]
fn labels_are_never_blended() {
    let cases = [
        ("as-labels resize:width=50,height=31", "regridded(a, (31, 50), 'nearest')", EXACT),
        ("as-labels resize:width=5,height=3,interpolation=area", "regridded(a, (3, 5), 'nearest')", EXACT),
    ];
    check(&["regions('u2', 9, 20, 23) * 7"], &cases);
}

/// A tilted volume whose pixels hold their own positions in space.
fn positions() -> Image {
    let (sin, cos) = 0.3f64.sin_cos();
    let direction = [[0.0, -cos, sin], [0.0, sin, cos], [-1.0, 0.0, 0.0]];
    let (origin, spacing) = ([10.0, -20.0, 5.0], [0.5, 0.8, 2.0]);
    let place = |index: usize| {
        let pixel = [index % 12, index / 12 % 10, index / 120];
        [0, 1, 2].map(|world| {
            origin[world]
                + (0..3).map(|axis| pixel[axis] as f64 * spacing[axis] * direction[axis][world]).sum::<f64>()
        })
    };
    let geometry = Geometry::default().with_origin(origin).with_spacing(spacing).with_direction(direction);
    let spec = ImageSpec::new(12, 10, DType::F32).with_depth(8).with_channels(3).with_geometry(geometry);
    Image::new(spec, (0..960).flat_map(place).map(|along| along as f32).collect()).unwrap()
}

#[test]
fn pixels_keep_their_places_in_space() {
    let steps = [
        "crop:x=3,y=2,z=1",
        "pad:size=2,front=1",
        "resize:width=30,height=7,depth=5",
        "resample",
        "resample:x=1,y=1.6,z=4,interpolation=area",
        "orient",
        "slice:x",
        "slice:axis=y,index=2 orient",
        "gaussian:size=3 box",
    ];
    for steps in steps {
        let moved = through(&positions(), steps).unwrap();
        let (spec, values) = (moved.spec(), pixels::<f32>(&moved));
        // Off the middle, so that spacing, origin and direction all count, but clear of the borders.
        let [x, y, z] =
            [spec.width() / 2 + 1, spec.height() / 2 - 1, spec.depth().map_or(0, |depth| depth / 2)];
        let held = &values[3 * ((z * spec.height() + y) * spec.width() + x)..][..3];
        let place = spec.geometry().position([x, y, z].map(|index| index as f64)).unwrap();
        assert!(
            (0..3).all(|axis| (f64::from(held[axis]) - place[axis]).abs() < 1e-4),
            "{steps}: {held:?} is at {place:?}"
        );
    }
    let upright = through(&positions(), "orient").unwrap().spec().geometry().direction();
    assert!((0..3).all(|axis| upright[axis][axis] > 0.9), "{upright:?}");
}

#[test]
fn calibration_and_turns_follow_the_spacing() {
    let frame = noise_image(8, 4, 1);
    let spacing = |steps| through(&frame, steps).unwrap().spec().geometry().spacing().map(|[x, y, _]| [x, y]);
    assert_eq!(spacing("spacing:0.3"), Some([0.3, 0.3]));
    assert_eq!(spacing("spacing:x=0.3,y=0.5 spacing:y=0.2 transpose"), Some([0.2, 0.3]));
    assert_eq!(spacing("resize:width=4 crop:x=1"), None);
    assert_eq!(through(&frame, "resize:width=4").unwrap().spec().shape(), [2, 4]);
    assert_mentions(through(&frame, "resample:1"), &["resample.input", "spacing:x="]);
    // 8 by 8 mm, so a quarter turn fits as it is, and takes the left half to the bottom.
    let halves =
        spaced(&Image::from_vec(8, 4, [[9u8; 4], [0; 4]].repeat(4).concat()).unwrap(), [1.0, 2.0, 1.0]);
    assert_eq!(
        pixels::<u8>(&through(&halves, "rotate:angle=90,expand=true").unwrap()),
        [[0; 16], [9; 16]].concat()
    );
}

#[test]
fn orient_turns_every_plus_orientation_to_marked_far() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("probe.mhd");
    let upright = [1, 2, 3, 4, 5, 6];
    for (code, width, stored) in [
        ("MFA", 3, upright),
        ("UF", 3, [3, 2, 1, 6, 5, 4]),
        ("MN", 3, [4, 5, 6, 1, 2, 3]),
        ("FM", 2, [1, 4, 2, 5, 3, 6]),
        ("nu", 2, [6, 3, 5, 2, 4, 1]),
        ("XX", 3, upright),
    ] {
        write_mhd(&path, width, 6 / width, &stored, &format!("UltrasoundImageOrientation = {code}\n"));
        let frame = read_all(&path).0.remove(0).into_data();
        assert_eq!(pixels::<u8>(&frame), stored);
        assert_eq!(pixels::<u8>(&through(&frame, "orient orient").unwrap()), upright, "{code}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn geometry_nodes_match_on_the_real_heart() {
    check(&[&heart("7")], &[ANY_SLICES, PLANES, &[("orient", "a", EXACT)]].concat());
    check(&[&heart("arange(9)")], &[("slice:axis=x,index=160", "a[:, :, 160]", EXACT)]);
}

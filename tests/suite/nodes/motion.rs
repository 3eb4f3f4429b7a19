use super::*;

const SHIFTS: [[f64; 2]; 4] = [[0.3, -0.4], [2.5, 1.25], [-1.7, 3.1], [0.5, 0.5]];

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median error of the blocks that have tissue, for each metric and shift.
fn check_shifts(source: &str) {
    let mut numpy = python();
    for [x, y] in SHIFTS {
        let pair = frames(&mut numpy, &format!("moved({source}, (0, 0), ({x}, {y}))"));
        for metric in ["sad", "ssd", "ncc"] {
            let fields =
                results::<VectorField>(pair.clone(), &format!("block-matching:{metric},min=10")).unwrap();
            assert!(pixels::<f32>(&fields[0]).iter().all(|&part| part == 0.0), "the first frame has moved");
            let vectors = pixels::<f32>(&fields[1]);
            let matched = vectors.as_chunks().0.iter().filter(|&&vector| vector != [0.0; 2]);
            let errors: Vec<f64> =
                matched.map(|&[dx, dy]| (f64::from(dx) - x).hypot(f64::from(dy) - y)).collect();
            assert!(errors.len() > vectors.len() / 8, "few blocks were matched");
            let error = median(errors);
            println!("{metric} at {x}, {y}: {error:.3}");
            assert!(error <= 0.1, "{metric} is off by {error} pixels at {x}, {y}");
        }
    }
}

fn check_tracking(source: &str, x: u32, y: u32) {
    let path = [[0.0, 0.0], [3.4, -1.2], [9.75, -4.5], [15.1, 2.3], [0.0, 0.0]];
    let mut frames = frames(&mut python(), &format!("moved({source}, *{path:?})"));
    frames.iter_mut().for_each(|frame| *frame = spaced(frame, [0.5, 0.25, 1.0]));
    for metric in ["sad", "ssd", "ncc"] {
        let steps = format!("track-template:x={x},y={y},width=31,height=25,window=33,metric={metric}");
        for (found, [dx, dy]) in results::<Measurements>(frames.clone(), &steps).unwrap().iter().zip(path) {
            let columns =
                ["dx", "dy", "x", "y", "dx_mm", "dy_mm"].map(|column| found.number(0, column).unwrap());
            assert_within(
                &columns,
                &[dx, dy, f64::from(x + 15) + dx, f64::from(y + 12) + dy, dx * 0.5, dy * 0.25],
                0.1,
            );
        }
    }
    let steps = format!("track-template:x={x},y={y},width=31,height=25,window=33 region-properties");
    let region = &results::<Measurements>(frames, &steps).unwrap()[2];
    let corner = ["left", "width", "height"].map(|column| region.number(0, column).unwrap());
    assert_eq!(corner, [f64::from(x + 10), 31.0, 25.0]);
}

#[test]
fn block_matching_recovers_shifts_between_pixels() {
    check_shifts("speckle(96, 121)");
}

#[test]
fn block_matching_both_ways_averages_the_shift_there_and_the_shift_back() {
    let pair = frames(&mut python(), "rng.random((2, 20, 24)).astype('f4')");
    let field = |pair: Vec<Image>, more: &str| {
        pixels::<f32>(
            &results::<VectorField>(pair, &format!("block-matching:block=5,window=5,step=1{more}")).unwrap()
                [1],
        )
    };
    let (there, back) = (field(pair.clone(), ""), field(pair.iter().rev().cloned().collect(), ""));
    let expected: Vec<f64> =
        there.iter().zip(&back).map(|(there, back)| f64::from(there - back) / 2.0).collect();
    assert_within(
        &field(pair.clone(), ",both-ways=true").into_iter().map(f64::from).collect::<Vec<_>>(),
        &expected,
        SUMS,
    );
    let is_inside = |index: usize| (3..13).contains(&(index / 2 % 24)) && (5..9).contains(&(index / 48));
    let masked: Vec<f32> =
        (0..there.len()).map(|index| if is_inside(index) { there[index] } else { 0.0 }).collect();
    assert_eq!(field(pair, ",x=3,y=5,width=10,height=4"), masked);
}

#[test]
fn block_matching_picks_the_shift_that_a_plain_search_picks() {
    let mut numpy = python();
    let pair = frames(&mut numpy, "rng.random((2, 14, 23)).astype('f4')");
    for (metric, block, window, step) in [("sad", 3, 5, 1), ("ssd", 5, 17, 3), ("ncc", 7, 3, 4)] {
        let steps = format!("block-matching:{metric},block={block},window={window},step={step}");
        let field = results::<VectorField>(pair.clone(), &steps).unwrap().remove(1);
        // In noise, the best shift is a spike that the fit moves by under a pixel, and any other is far.
        let reference = format!("matched(a, {block}, {window}, {step}, '{metric}')");
        let inner = np::index![2..-2, 2..-2];
        numpy.same_picture(
            field.array().slice(inner),
            &format!("{reference}[2:-2, 2:-2]"),
            1.0 / f64::from(window / 2),
        );
    }
}

#[test]
fn block_matching_finds_a_far_shift_with_large_blocks_and_windows() {
    // The one block stays inside both frames, so one shift matches it exactly.
    let pair = frames(
        &mut python(),
        "stack([n := rng.integers(0, 256, (110, 110), 'u1'), roll(n, (-9, 10), (0, 1))])",
    );
    for (metric, block, window) in [("sad", 41, 65), ("ssd", 17, 63), ("ncc", 33, 21)] {
        let steps = format!("block-matching:{metric},block={block},window={window},step=110");
        let field = pixels::<f32>(&results::<VectorField>(pair.clone(), &steps).unwrap()[1]);
        assert_within(&[field[0].into(), field[1].into()], &[10.0, -9.0], 1e-3);
    }
}

#[test]
fn of_equally_good_shifts_the_nearest_wins_and_then_the_first_in_rows() {
    // The pattern repeats every 4 pixels and has moved by half of that, so four shifts are nearest.
    let pair = frames(
        &mut python(),
        "stack([n := tile(rng.integers(0, 256, (4, 4), 'u1'), (10, 10)), roll(n, (2, 2), (0, 1))])",
    );
    for metric in ["sad", "ssd"] {
        let steps = format!("block-matching:{metric},block=7,window=15,step=40");
        let field = pixels::<f32>(&results::<VectorField>(pair.clone(), &steps).unwrap()[1]);
        assert_within(&[field[0].into(), field[1].into()], &[2.0, 2.0], 1e-3);
        let steps = format!("track-template:width=8,height=8,window=15,metric={metric}");
        let found = &results::<Measurements>(pair.clone(), &steps).unwrap()[1];
        assert_within(&["dx", "dy"].map(|column| found.number(0, column).unwrap()), &[-2.0, -2.0], 1e-3);
    }
}

#[test]
fn templates_of_any_size_score_as_a_plain_mean_does() {
    let mut numpy = python();
    // The second frame has moved, and is 3 brighter in every other row.
    let pair = frames(
        &mut numpy,
        "stack([n := rng.integers(0, 250, (210, 210), 'u1'), roll(n, (1, -2), (0, 1)) + (arange(210) % 2 * 3).astype('u1')[:, None]])",
    );
    for (width, height, window) in [(5, 4, 19), (67, 2, 7), (200, 200, 5)] {
        let steps = format!("track-template:width={width},height={height},window={window},metric=ssd");
        let found = &results::<Measurements>(pair.clone(), &steps).unwrap()[1];
        assert_within(&["dx", "dy"].map(|column| found.number(0, column).unwrap()), &[-2.0, 1.0], 0.1);
        assert_eq!(found.number(0, "score").unwrap() as f32, 4.5, "{steps}");
    }
}

#[test]
fn a_field_lies_over_its_image_and_flat_blocks_stay_still() {
    let frame = spaced(&Image::from_vec(20, 9, vec![7u8; 180]).unwrap(), [0.5, 0.25, 1.0]);
    for metric in ["sad", "ncc"] {
        let field = results::<VectorField>(vec![frame.clone(); 2], &format!("block-matching:{metric}"))
            .unwrap()
            .remove(1);
        assert_eq!(pixels::<f32>(&field), [0.0; 12]);
        assert_eq!(field.spec().geometry().position([1.0, 1.0, 0.0]), Some([5.5, 2.75, 0.0]));
    }
}

#[test]
fn a_template_is_followed_between_pixels() {
    check_tracking("speckle(96, 121)", 40, 30);
}

const OF_FIELDS: &[Case] = &[
    (
        "gradient vector-color > u8",
        "vector_colors(gradient(a, False), linalg.norm(gradient(a, False), axis=-1).max())",
        LOOSE,
    ),
    ("gradient vector-color:max=9 > u8", "vector_colors(gradient(a, False), 9)", LOOSE),
];

#[test]
fn fields_are_filtered_and_colored_as_their_references_do() {
    check(&GRAY[..2], OF_FIELDS);
    let of_volume = "stack([vector_colors(plane, 9000) for plane in gradient(a, False)])";
    check(&[VOLUME], &[("gradient vector-color:max=9000 > u8", of_volume, LOOSE)]);
    let mut numpy = python();
    for (shape, size) in [("13, 17", 3), ("2, 9", 5), ("1, 1", 1), ("9, 18", 15)] {
        let field = VectorField::new(image(&mut numpy, &format!("sample('f4', {shape}, 2)"))).unwrap();
        numpy.same(
            apply(VectorMedian::new(size), field).unwrap().array(),
            &format!("vector_median(a, {size})"),
        );
    }
}

#[test]
#[ignore = "needs the public data"]
fn motion_is_recovered_on_the_real_heart() {
    check_shifts(&heart("7"));
    check_tracking(&heart("7"), 140, 200);
    check(&[&heart("7")], OF_FIELDS);
    let mut numpy = python();
    let fields = results::<VectorField>(frames(&mut numpy, &heart("[7, 8]")), "block-matching:ssd").unwrap();
    np::save(numpy.path("field.npy"), fields[1].array()).unwrap();
    let field = VectorField::new(image(&mut numpy, "load('field.npy')")).unwrap();
    // Where two vectors are equally good either may win, so their sums of distances are compared.
    let cleaned = apply(VectorMedian::new(3), field).unwrap();
    np::save(numpy.path("cleaned.npy"), cleaned.array()).unwrap();
    numpy.same_picture(
        Array::from_iter([0f32]),
        "[abs(spread(a, load('cleaned.npy'), 3) - spread(a, vector_median(a, 3), 3)).max()]",
        1e-4,
    );
}

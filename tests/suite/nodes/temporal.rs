use super::*;

const CASES: &[Case] = &[
    ("moving-average:3", "mean([before(a, age) for age in range(3)], 0)", SUMS),
    (
        "moving-average:frames=15,weighted=true,to=f32 > f32",
        "average([before(a, age) for age in range(15)], 0, range(15, 0, -1))",
        SUMS,
    ),
    ("persistence:0.8", "persisted(a, 0.8)", SUMS),
    ("frame-difference", "abs(a - before(a, 1))", SUMS),
    ("frame-difference:lag=3,signed=true > f32", "a - before(a, 3)", SUMS),
    ("running-max", "maximum.accumulate(a)", EXACT),
    ("running-max:9", "amax([before(a, age) for age in range(9)], 0)", EXACT),
    ("m-mode:x1=0.5,y1=0,x2=3,y2=4,frames=7", "m_mode(a, (0.5, 0), (3, 4), 7)", LOOSE),
];

#[test]
fn temporal_nodes_match_plain_loops() {
    check_sequences(&["picture('u1', 18, 5, 7)", "picture('f4', 12, 5, 6, 3) - 0.5"], CASES);
}

#[test]
fn a_frame_of_another_size_starts_afresh() {
    let frames = vec![row(&[100u8, 100]), row(&[10u8]), row(&[30u8])];
    for (steps, expected) in [
        ("moving-average:2", [10, 20]),
        ("persistence", [10, 20]),
        ("frame-difference", [0, 20]),
        ("running-max", [10, 30]),
    ] {
        let made = results::<Image>(frames.clone(), steps).unwrap();
        assert_eq!([1, 2].map(|index| pixels::<u8>(&made[index])[0]), expected, "{steps}");
    }
}

#[test]
fn persistence_forgets_a_nan() {
    let made = results::<Image>(vec![row(&[1f32]), row(&[f32::NAN]), row(&[3f32])], "persistence").unwrap();
    assert_eq!(pixels::<f32>(&made[2]), [3.0]);
}

/// Seeks to frame 20 of frames that hold their own numbers, and then changes a parameter.
fn sought_and_changed<N: Process<Ports = FilterPorts<Image>>>(node: N, name: &str, value: f64) -> [u8; 2] {
    let mut graph = Graph::new();
    let (source, node) = (graph.add(numbered_images(40)), graph.add(node));
    graph.connect(source.output, node.input).unwrap();
    graph.set_paused(true);
    let mut stream = graph.stream(node.output).unwrap();
    let handle = stream.handle();
    handle.seek(20).unwrap();
    let sought = stream.next().unwrap().unwrap();
    handle.set(node, name, value).unwrap();
    [sought, stream.next().unwrap().unwrap()].map(|frame| pixels::<u8>(&frame)[0])
}

#[test]
fn a_seek_warms_up_and_a_change_while_paused_counts_the_frame_once() {
    assert_eq!(sought_and_changed(MovingAverage::new(5), "frames", 3.0), [18, 19]);
    assert_eq!(sought_and_changed(FrameDifference::new(4), "lag", 2.0), [4, 2]);
    // A ramp lags by weight / (1 - weight).
    assert_eq!(sought_and_changed(Persistence::new(0.75), "weight", 0.5), [17, 19]);
}

#[test]
fn m_mode_says_how_far_apart_its_rows_are() {
    let frame = spaced(&noise_image(8, 8, 1), [0.3, 0.5, 1.0]);
    let trace = &results::<Image>(vec![frame], "m-mode").unwrap()[0];
    assert_eq!((trace.metadata().get("RowSpacing"), trace.spec().geometry().spacing()), (Some("0.5"), None));
}

#[test]
#[ignore = "needs the public data"]
fn temporal_nodes_match_on_the_real_heart() {
    let line = ("m-mode:x1=160,y1=10,x2=190,y2=330,frames=12", "m_mode(a, (160, 10), (190, 330), 12)", LOOSE);
    check_sequences(&[&heart("arange(18)")], &[&CASES[..7], &[line]].concat());
}

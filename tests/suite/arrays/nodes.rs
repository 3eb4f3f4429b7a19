//! Array expressions as the bodies of nodes.

use cineflow::array::Element;
use cineflow::*;

use super::prelude::{NumPy, assert_mentions, index, keepdims, modest_gpu, np};
use crate::support::{JoinPorts, collector, row, values};

type Body = fn(&Array) -> Result<Array>;

/// The last of three frames through `before`, `body` and a flip, and the dispatches for each.
fn streamed(frame: &Array, before: &str, body: Body, fuse: bool) -> (Array, u64) {
    let (image, (keep, kept)) = (Image::from_array(frame).unwrap(), collector::<Image>());
    let mut graph = Graph::new();
    graph.set_fusion(fuse);
    let source = Generate::new(move |_| Ok(Some(image.clone()))).length(3);
    graph.add(source.then(Expr::new(before)).then(ArrayFn::new(body)).then(Expr::new("v + 1")).then(keep));
    let report = graph.run().unwrap();
    (values(&kept)[2].array().clone(), report.dispatches / 3)
}

#[test]
fn an_elementwise_body_fuses_with_its_neighbors_whatever_the_channels() {
    let mut numpy = NumPy::start();
    let bodies: [(Body, &str); 5] = [
        (|x| np::asarray(x * 3 + x), "x * 3 + x"),
        (
            |x| {
                np::asarray(
                    np::sqrt(x.astype(DType::F32)) * np::hanning(x.shape()[1], DType::F32)?.expand_dims(1),
                )
            },
            "sqrt(x, dtype='f4') * hanning(7).astype('f4')[:, None]",
        ),
        (|x| x.flip(..), "flip(x)"),
        (|x| x.slice(index![1.., ..;2, 0]), "x[1:, ::2, 0]"),
        (|x| Ok(x.clone()), "x"),
    ];
    for channels in 2..=4 {
        let [a] = numpy.given([&format!("sample('u1', 5, 7, {channels})")]);
        for (body, code) in bodies {
            for fuse in [true, false] {
                let (result, dispatches) = streamed(&a, "2 * v", body, fuse);
                numpy.close(result, &format!("(lambda x: {code})(2 * a) + 1"), 2.0);
                assert_eq!(dispatches == 1, fuse, "{code}");
            }
        }
    }
}

#[test]
fn a_body_may_reduce_sort_multiply_and_assign() {
    let mut numpy = NumPy::start();
    let [a] = numpy.given(["sample('f4', 33, 70)"]);
    let bodies: [(Body, &str); 6] = [
        (
            |x| np::asarray((x - np::mean(x, ..)) / np::std(x, keepdims(1), 0.0)),
            "(x - x.mean()) / x.std(1, keepdims=True)",
        ),
        (|x| np::asarray(x - np::median(x, 0)), "x - median(x, 0)"),
        (|x| np::matmul(x, x.transpose()), "x @ x.T"),
        (
            |x| np::take_along_axis(np::cumsum(x, 0), np::argsort(x, 1), 1),
            "take_along_axis(x.cumsum(0), x.argsort(1), 1)",
        ),
        (
            |x| np::stack([np::greater(x, 0), np::less(x, 1), np::equal(x, x)], -1),
            "stack([x > 0, x < 1, x == x], -1).astype('u1')",
        ),
        (
            |x| {
                let mut canvas = np::zeros(&[34, 70], DType::F32)?.copy()?.evaluate()?.clone();
                canvas.set(index![1..], canvas.slice(index![1..])? + x)?;
                Ok(canvas)
            },
            "pad(x, [(1, 0), (0, 0)])",
        ),
    ];
    for (body, code) in bodies {
        numpy.close(streamed(&a, "v / 2", body, true).0, &format!("(lambda x: {code})(a / 2) + 1"), 32.0);
    }
}

#[test]
fn a_node_with_two_inputs_uses_arrays_on_its_graphs_device() {
    struct Ratio;

    impl Process for Ratio {
        type Ports = JoinPorts<Image, Image>;

        fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
            let (lead, other) = (plan.array(ports.lead)?, plan.array(plan.present(ports.other).unwrap())?);
            plan.compute_array(ports.output, lead / other)
        }
    }

    let geometry = Geometry::default().with_spacing([0.5, 0.25, 1.0]);
    let mut graph = Graph::new();
    graph.set_gpu(modest_gpu());
    let source =
        graph.add(Generate::new(move |_| Ok(Some(row(&[3u8, 6]).with_geometry(geometry)))).length(1));
    let (plus_one, ratio) = (graph.add(Expr::new("v + 1")), graph.add(Ratio));
    graph.connect(source.output, plus_one.input).unwrap();
    graph.connect(plus_one.output, ratio.lead).unwrap();
    graph.connect(source.output, ratio.other).unwrap();
    let frame = graph.stream(ratio.output).unwrap().next().unwrap().unwrap();
    // That device's default float is f32.
    assert_eq!(*frame.read::<f32>().unwrap(), [4.0 / 3.0, 7.0 / 6.0]);
    assert_eq!(*frame.spec().geometry(), geometry);
}

#[test]
fn what_a_body_cannot_do_is_refused_before_the_first_frame() {
    let run = |body: Body| apply(ArrayFn::new(body), row(&[1u8, 0]));
    assert_mentions(run(|x| x.select(np::greater(x, 0))), &["array-fn", "no values yet", "`Map`"]);
    assert_mentions(run(|x| x.astype(DType::Complex64)), &["cannot hold complex64"]);
    assert_mentions(run(|x| x.reshape(&[1, 1, 1, 1, 2])), &["[1, 1, 1, 1, 2]"]);
    assert_mentions(run(|x| (0..2000).try_fold(x.clone(), |x, _| np::asarray(x + 1))), &["1000 operations"]);
    let mut first = None;
    let keeps = ArrayFn::new(move |x| Ok(first.get_or_insert_with(|| x.clone()).clone()));
    let frames = Generate::new(|index| Ok(Some(row(&vec![0u8; 1 + index as usize])))).length(2);
    assert_mentions(frames.then(keeps).then(collector::<Image>().0).run(), &["another plan"]);
}

#[test]
fn an_index_from_the_frame_is_checked_as_numpy_checks_it() {
    fn looked_up<T: Element>(indices: &[T]) -> Result<Vec<u8>> {
        let lookup = ArrayFn::new(|frame| np::take([10u8, 20, 30], frame, 0));
        Ok(apply(lookup, row(indices))?.read::<u8>()?.to_vec())
    }

    assert_eq!(looked_up(&[2i16, -3, -1, 0, 1]).unwrap(), [30, 10, 30, 10, 20]);
    assert_eq!(looked_up(&[-2i64, 2]).unwrap(), [20, 30]);
    // In 32 signed bits, the last three would be -1, 1 and 0.
    let refusals = [
        looked_up(&[0i16, 0, 0, 0, 3]),
        looked_up(&[-4i16]),
        looked_up(&[u32::MAX]),
        looked_up(&[(1u64 << 32) + 1]),
        looked_up(&[-1i64 << 32]),
    ];
    for refusal in refusals {
        assert!(matches!(refusal.as_ref().map_err(Error::cause), Err(Error::Index { .. })), "{refusal:?}");
        assert_mentions(refusal, &["array-fn", "outside its axis", "`clip`"]);
    }
    let clipped = ArrayFn::new(|frame| np::take([10u8, 20, 30], np::clip(frame, 0, 2), 0));
    assert_eq!(*apply(clipped, row(&[-9i16, 9])).unwrap().read::<u8>().unwrap(), [10, 30]);
}

#[test]
fn a_bad_index_names_its_frame_and_padding_is_no_index() {
    // The padding after the last pixel holds no 100, and so would be outside the table. Frames of this size
    // do not share a submission.
    let frame = |index: u64| {
        let mut pixels = vec![100u8; 321 * 241];
        pixels[77] += u8::from(index == 3);
        Image::from_vec(321, 241, pixels).map(Some)
    };
    let lookup = ArrayFn::new(|frame| np::take([7u8], frame.astype(DType::I32)? - 100, 0));
    let (keep, kept) = collector::<Image>();
    let outcome = Generate::new(frame).length(6).then(lookup).then(keep).run();
    assert_mentions(outcome, &["array-fn`, frame 3:", "outside its axis"]);
    assert_eq!(values(&kept)[2].read::<u8>().unwrap()[321 * 241 - 1], 7);
}

#[test]
fn a_draw_in_a_body_is_fresh_for_each_frame_and_the_same_after_a_seek() {
    const SIZE: usize = 4099;
    let fixed = np::Generator::new(1).uniform(0.0, 1.0, &[1, SIZE], DType::F32).unwrap();
    let bodies: [Body; 3] = [
        |x| np::asarray(x + np::Generator::new(7).normal(0.0, 1.0, x.shape(), DType::F32)?),
        |x| np::Generator::new(7).integers(-9, 10, x.shape(), DType::I32)?.astype(DType::F32),
        |x| {
            np::asarray(
                np::sort(np::Generator::new(7).uniform(-1.0, 1.0, &[SIZE, 1], DType::F32)?, -1)?
                    .reshape(&[1, -1])?
                    + x,
            )
        },
    ];
    let start = |node: ArrayFn| {
        let mut graph = Graph::new();
        graph.set_stay_open(true);
        let noisy = graph.add(Generate::new(|_| Ok(Some(row(&[0f32; SIZE])))).length(4).then(node));
        graph.stream(noisy.output).unwrap()
    };
    let take = |stream: &mut Stream<Image>, frames: usize| -> Vec<Vec<f32>> {
        stream.take(frames).map(|frame| frame.unwrap().read::<f32>().unwrap().to_vec()).collect()
    };
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum::<f64>();
    for body in bodies {
        let mut stream = start(ArrayFn::new(body));
        let frames = take(&mut stream, 4);
        for (a, b) in (0..4).flat_map(|a| (0..a).map(move |b| (a, b))) {
            // The correlation of independent frames has a deviation of 1/64.
            let correlation = dot(&frames[a], &frames[b]) / dot(&frames[a], &frames[a]);
            assert!(correlation.abs() < 0.08, "frames {a} and {b}: {correlation}");
        }
        stream.handle().seek(2).unwrap();
        assert_eq!(take(&mut stream, 2), frames[2..]);
        assert_eq!(take(&mut start(ArrayFn::new(body)), 4), frames);
    }
    let frames = take(&mut start(ArrayFn::new(move |x| Ok(x + &fixed))), 2);
    assert_eq!(frames[0], frames[1]);

    let reading =
        ArrayFn::new(|x| Ok(x + np::Generator::new(7).normal(0.0, 1.0, &[1], DType::F32)?.read::<f32>()?[0]));
    assert_mentions(apply(reading, row(&[0f32])), &["random", "beforehand"]);
}

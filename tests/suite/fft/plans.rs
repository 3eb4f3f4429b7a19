use np::{ElementwiseKernel, HostArray};

use super::prelude::*;

fn dispatches(gpu: &Gpu, work: impl FnOnce() -> Result<Array>) -> (Array, u64) {
    let before = gpu.activity().dispatches;
    (work().unwrap(), gpu.activity().dispatches - before)
}

#[test]
fn callbacks_read_their_own_buffers_and_add_no_dispatch() {
    let (mut numpy, gpu) = (NumPy::start(), Gpu::open("0").unwrap());
    let on_load =
        ElementwiseKernel::new("v, weight, gain, table: array", "v * weight * gain + load_table(i % 7u)");
    let on_store = ElementwiseKernel::new("v, weight", "v * weight + f32(i % 3u)");
    // Complex points take a real number in both parts.
    let cases = [
        ("sample('c8', 6, 96)", "c8", &[0isize, 1][..], "fft.fftn(x, axes=(0, 1))"),
        ("sample('c8', 6, 37)", "c8", &[1], "fft.fft(x)"),
        ("sample('f4', 6, 40)", "c8", &[0, 1], "fft.rfftn(x, axes=(0, 1))"),
        ("sample('f4', 10, 3)", "c8", &[0], "fft.rfft(x, axis=0)"),
        ("sample('c8', 6, 21)", "f4", &[1], "fft.irfft(x)"),
        ("sample('c8', 6, 21)", "f4", &[1, 0], "fft.irfftn(x, axes=(1, 0))"),
    ];
    for (input, output, axes, transform) in cases {
        let like = format!("(lambda x: {transform})(a).astype('{output}')");
        let [a, b, c, d] = numpy.given([input, &like, "sample('f4', a.shape[1])", "sample('f4', 7)"]);
        gpu.scope(|| {
            let plain = Plan::new(&a, &b, axes).unwrap();
            let plan = plain
                .clone()
                .on_load(on_load.clone(), (&c, 0.5, &d))
                .unwrap()
                .on_store(on_store.clone(), (np::real(&b),))
                .unwrap();
            let ((_, plain_count), (result, count)) =
                (dispatches(&gpu, || plain.run(&a)), dispatches(&gpu, || plan.run(&a)));
            let both = |name: &str| format!("(1 + 1j if iscomplexobj({name}) else 1)");
            let loaded = format!("a * c * 0.5 + d[arange(a.size).reshape(a.shape) % 7] * {}", both("a"));
            let expected = format!(
                "(lambda x: {transform})({loaded}) * b.real + arange(b.size).reshape(b.shape) % 3 * {}",
                both("b")
            );
            numpy.within_l2(result, &expected, 2e-6);
            assert!(count <= plain_count, "{transform} takes {count} dispatches, not {plain_count}");
        });
    }
}

#[test]
fn a_store_callback_can_change_the_type() {
    let mut numpy = NumPy::start();
    let [a] = numpy.given(["sample('c16', 5, 30)"]);
    let power = ElementwiseKernel::new("v", "dot(v, v)").returns(DType::F32);
    let plan = Plan::new(&a, &a, 1).unwrap().norm(Norm::Ortho).on_store(power, ()).unwrap();
    numpy.close(plan.run(strided(&a)), "(abs(fft.fft(a, norm='ortho')) ** 2).astype('f4')", 1.0);
}

#[test]
fn a_plan_compiles_once_and_fills_host_visible_memory() {
    let gpu = Gpu::open("0").unwrap();
    gpu.scope(|| {
        let mut signal = HostArray::zeros(&[8], DType::U8).unwrap();
        let mut spectrum = HostArray::zeros(&[5], DType::Complex64).unwrap();
        let plan = Plan::new(&signal, &spectrum, 0).unwrap();
        let counts = [1, 2].map(|height| {
            signal.map_write::<u8>().unwrap().write(0, &[height]).unwrap();
            plan.run_into(&signal, &mut spectrum).unwrap();
            assert_eq!(*spectrum.map_read::<Complex<f32>>().unwrap(), [f32::from(height).into(); 5]);
            gpu.activity().compilations
        });
        assert_eq!(counts[0], counts[1]);
    });
}

#[test]
fn a_long_batch_is_split_into_submissions_and_keeps_its_positions() {
    let (mut numpy, gpu) = (NumPy::start(), modest_gpu());
    // Bluestein's padding would take this past the device's limit in one piece.
    let [a, b] = numpy.given(["sample('c8', 3, 80_001, 37)", "sample('f4', 80_001, 1)"]);
    gpu.scope(|| {
        let weigh = ElementwiseKernel::new("v, weight", "v * weight * f32(i % 5u)");
        let plan = Plan::new(&a, &a, -1).unwrap().on_store(weigh, &b).unwrap();
        let before = gpu.activity().submissions;
        let result = plan.run(&a).unwrap();
        assert!(gpu.activity().submissions - before > 2);
        numpy.within_l2(result, "scipy.fft.fft(a) * b * (arange(a.size) % 5).reshape(a.shape)", 5e-6);
    });
}

#[test]
fn arrays_that_do_not_fit_a_plan_are_told_what_would() {
    let zeros = |shape: &[usize], dtype| np::zeros(shape, dtype).unwrap();
    let (real, complex) = (zeros(&[4, 6], DType::F32), zeros(&[4, 6], DType::Complex64));
    assert_mentions(Plan::new(&real, &complex, ..), &["[4, 6] to [4, 4] would"]);
    assert_mentions(Plan::new(&real, &real, ..), &["f32 to f32", "complex64"]);
    assert_mentions(
        Plan::new(&complex, &zeros(&[4, 6], DType::Complex128), ..),
        &["make the output complex64"],
    );
    assert_mentions(
        Plan::new(&zeros(&[6], DType::F64), &zeros(&[4], DType::Complex64), ..),
        &["lose precision"],
    );
    assert_mentions(
        Plan::new(&real, &zeros(&[3, 6], DType::Complex64), 0).unwrap().inverse(),
        &["from complex to real"],
    );
    let plan = Plan::new(&complex, &complex, 0).unwrap();
    assert_mentions(plan.run(complex.transpose()), &["[4, 6] of complex64", "[6, 4]"]);
    assert_mentions(plan.run_into(&complex, &mut real.clone()), &["complex64", "f32"]);
    assert_mentions(plan.clone().on_load(ElementwiseKernel::new("v", "v * gain"), ()), &["`gain`"]);
    assert_mentions(plan.on_store(ElementwiseKernel::new("v, w", "v * w"), ([1f32; 5],)), &["[5]", "[4, 6]"]);
}

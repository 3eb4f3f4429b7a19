use super::prelude::*;

#[test]
fn a_device_without_wide_types_moves_them_and_refuses_their_arithmetic() {
    let (mut numpy, gpu) = (NumPy::start(), modest_gpu());
    assert!(!gpu.supports(DType::F64) && !gpu.supports(DType::I64) && gpu.supports(DType::Complex64));
    gpu.scope(|| {
        for (code, narrower) in [("f8", "f32"), ("i8", "i32"), ("u8", "u32"), ("c16", "complex64")] {
            for [a, b] in numpy.both_ways([&format!("spiked('{code}', 5, 7)"), "sample('bool', 5, 7)"]) {
                numpy.same(
                    np::concatenate([np::roll(&a, 1, 1), np::take(&a, [3i64, -1], 0)], 0),
                    "r_[roll(a, 1, 1), a[[3, -1]]]",
                );
                numpy.same(np::where_(&b, &a, 2), "where(b, a, 2)");
                numpy.same(a.select(&b), "a[b]");
                numpy.same(a.astype(DType::Complex64), "a.astype('c8')");
                numpy.same(b.astype(a.dtype()), "b.astype(a.dtype)");
                for outcome in [np::asarray(&a + 1), np::sum(&a, ..), np::matmul(&a, a.transpose())] {
                    assert!(matches!(outcome, Err(Error::Type { .. })));
                    assert_mentions(outcome, &["cannot compute in", narrower]);
                }
            }
        }
        let [a, b] = numpy.given(["spiked('f8', 99)", "sample('i4', 9, 5)"]);
        numpy.same(np::sort(&a, 0), "sort(a)");
        numpy.same(np::argsort(&a, 0), "argsort(a, kind='stable').astype('i4')");
        numpy.same(np::sum(&b, 0), "b.sum(0, 'i4')");
        numpy.close(np::mean(&b, 0), "b.mean(0, 'f4')", 4.0);
        numpy.close(np::median(&b, 0), "median(b, 0).astype('f4')", 4.0);
        numpy.close(np::cov(&b, 1.0), "cov(b).astype('f4')", 32.0);
        numpy.close(np::sin(&b) * 0.5 + &b / 3, "(sin(b) * 0.5 + b / 3).astype('f4')", 4.0);
        numpy.close(np::linspace(0, 1, 7, None), "linspace(0, 1, 7, dtype='f4')", 2.0);
        numpy.same(np::histogram(&b, 4, (-8.0, 8.0)).unwrap().0, "histogram(b, 4, (-8, 8))[0].astype('i4')");
    });
}

#[test]
fn whole_quotients_and_the_zero_of_a_range_are_exact() {
    let mut numpy = NumPy::start();
    let [a] = numpy.given(["arange(1, 9999, dtype='f4')"]);
    numpy.same(&a * 255 / &a, "full_like(a, 255)");
    numpy.same(np::divide([1e38f32, 3.0], [2e38f32, 3e38]) * [1f32, 0.0], "float32([0.5, 0])");
    numpy.same(np::linspace(-1, 1, 11, None), "linspace(-1, 1, 11)");
}

#[test]
fn arrays_cross_between_devices() {
    let there = modest_gpu().scope(|| np::asarray(np::arange(0, 5, 1, None).unwrap() * 2)).unwrap();
    assert_eq!(np::sum(&there + 1, ..).unwrap().item::<i64>().unwrap(), 25);
}

#[test]
fn the_pool_reports_takes_a_limit_and_empties() {
    let gpu = Gpu::open("0").unwrap();
    gpu.scope(|| {
        let megabyte = || np::ones(&[1 << 18], DType::F32).and_then(|ones| ones.evaluate().cloned());
        gpu.set_memory_limit(3_500_000);
        let mut held: Vec<Array> = (0..3).map(|_| megabyte().unwrap()).collect();
        assert!((3 << 20..3_500_000).contains(&gpu.memory_use().bytes));
        let refused = np::asarray(&held[0] + 1).unwrap();
        assert!(matches!(refused.evaluate(), Err(Error::OutOfMemory { limit: Some(3_500_000), .. })));
        assert_mentions(megabyte(), &["out of device memory", "1048704", "3500000", "set_memory_limit"]);

        held.truncate(1);
        assert_eq!(np::max(refused.evaluate().unwrap(), ..).unwrap().item::<f32>().unwrap(), 2.0);
        assert!(gpu.memory_use().peak_bytes <= 3_500_000);
        drop((held, refused));
        assert!(gpu.memory_use().idle_bytes >= 2 << 20);
        gpu.free_idle_memory().unwrap();
        assert_eq!((gpu.memory_use().bytes, gpu.memory_use().idle_bytes), (0, 0));
    });
}

#[test]
fn a_result_too_large_to_store_is_refused_but_can_be_reduced() {
    modest_gpu().scope(|| {
        let row = np::arange(0, 9000, 1, DType::U32).unwrap();
        let table = np::asarray(row.expand_dims(1).unwrap() + &row).unwrap();
        assert_mentions(table.evaluate(), &["324000000", "268435200"]);
        assert_eq!(np::max(table, ..).unwrap().item::<u32>().unwrap(), 17_998);
    });
}

#[test]
fn without_wide_integers_a_total_is_numpys_or_an_error() {
    let mut numpy = NumPy::start();
    modest_gpu().scope(|| {
        // The partial sums of the signed rows pass 32 bits, but their totals fit.
        let [a, b, c] = numpy.given([
            "int32([[2**31 - 1] * 150 + [1 - 2**31] * 150 + [-7], [-2**31] + [0] * 300])",
            "full(65537, 65535, 'u2')",
            "int16([[-256, 256, 128, 256], [32767, 32767, 32767, 0], [3, -5, -7, 11]])",
        ]);
        numpy.same(np::sum(&a, 1), "a.sum(1).astype('i4')");
        numpy.same(np::sum(&b, ..), "b.sum().astype('u4')");
        numpy.same(np::cumsum(&b, 0), "b.cumsum().astype('u4')");
        numpy.same(np::prod(&c, 1), "c.prod(1).astype('i4')");
        numpy.same(np::cumprod(c.slice(index![..;2]), 1), "c[::2].cumprod(1).astype('i4')");

        let one_more = np::concatenate([&b, &Array::from(vec![1u16])], 0);
        let too_large = [
            np::sum(&a, ..),
            np::sum(one_more, ..),
            np::cumsum(&a, 1),
            np::prod(np::abs(&c), 1),
            np::cumprod(&c, 1),
        ];
        for total in too_large {
            let later = np::asarray(total.unwrap() & 1).unwrap();
            assert!(matches!(later.read_bytes(), Err(Error::Numerical { .. })));
            assert_mentions(later.read_bytes(), &["32 bits", "`astype`"]);
        }
        numpy.same(np::sum(&c, 0), "c.sum(0, 'i4')");
    });
}

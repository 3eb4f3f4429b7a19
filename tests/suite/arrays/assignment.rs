use np::HostArray;

use super::prelude::*;

#[test]
fn assignment_matches_numpy() {
    let mut numpy = NumPy::start();
    for code in ["bool", "u1", "i2", "f4", "f8", "c16"] {
        let inputs = [
            &format!("sample('{code}', 6, 8)"),
            &format!("sample('{code}', 3, 8)"),
            "rng.random((6, 8)) < 0.4",
        ];
        for [a, b, c] in numpy.both_ways(inputs) {
            let mut check = |change: &dyn Fn(&mut Array) -> Result<()>, statement: &str| {
                let mut changed = a.clone();
                let outcome = change(&mut changed).map(|()| changed);
                numpy.same(outcome, &format!("(x := a.copy(), exec('{statement}', globals()))[0]"));
            };
            check(&|x| x.set(index![1..4], &b), "x[1:4] = b");
            check(&|x| x.set(index![..;-2, 1..;3], 1), "x[::-2, 1::3] = 1");
            check(&|x| x.set(index![1..], x.slice(index![..-1])), "x[1:] = x[:-1]");
            check(&|x| x.set(index![2], b.slice(index![..1])), "x[2] = b[:1]");
            check(&|x| x.set(index![..2], &b), "x[:2] = b");
            check(
                &|x| x.set_view(|x| x.transpose().flip(0)?.slice(index![.., 3..]), b.transpose()),
                "x.T[::-1, 3:] = b.T",
            );
            check(&|x| x.set_view(|x| x.diagonal(0), 0), "fill_diagonal(x, 0)");
            check(&|x| x.set_where(&c, 1), "x[c] = 1");
            check(&|x| x.set_where(&c, a.select(&c)?.flip(0)), "x[c] = a[c][::-1]");
            check(&|x| x.set_where([true, false, true, false, false, true], &b), "x[[0, 2, 5]] = b");
            check(&|x| x.set_where(&c, b.ravel()?.slice(index![..2])), "x[c] = b.ravel()[:2]");
            check(&|x| x.put([4, 0, -2], &b, 0), "x[[4, 0, -2]] = b");
            check(&|x| x.put([7, 1], 1, 1), "x[:, [7, 1]] = 1");
            check(&|x| x.resize(&[5, 3]), "x.resize((5, 3), refcheck=False)");
            check(&|x| x.resize(&[7, 9]), "x.resize((7, 9), refcheck=False)");
            numpy.same(&a, "a");
        }
    }
    let mut a = np::zeros(&[2, 3], DType::F32).unwrap();
    assert_mentions(a.set_view(|a| a.transpose().ravel(), 1), &["is a copy"]);
    assert_mentions(a.set_view(|a| a.broadcast_to(&[2, 2, 3]), 1), &["repeats elements"]);
    assert_mentions(a.put([2], 1, 0), &["index 2", "length is 2"]);
    assert_eq!(*a.read::<f32>().unwrap(), [0.0; 6]);
}

#[test]
fn assigning_row_after_row_does_not_copy_the_array() {
    let gpu = Gpu::open("0").unwrap();
    gpu.scope(|| {
        let mut a = np::zeros(&[100, 1000], DType::F32).unwrap();
        for row in 1..100 {
            a.set(index![row], a.slice(index![row - 1]).unwrap() + 1).unwrap();
        }
        assert!(gpu.memory_use().peak_bytes < 2 * 400_000 + 50_000, "{:?}", gpu.memory_use());
        gpu.free_idle_memory().unwrap();
        gpu.set_memory_limit(450_000);
        a.set(index![0], a.slice(index![99])).unwrap();
        assert_eq!(*a.slice(index![..;33, 5]).unwrap().read::<f32>().unwrap(), [99.0, 33.0, 66.0, 99.0]);
    });
}

#[test]
fn host_arrays_round_trip_unified_and_staged() {
    for gpu in [Gpu::open("0").unwrap(), modest_gpu()] {
        gpu.scope(|| {
            let mut host = HostArray::new(DType::U16, 4, 5, 3).unwrap();
            assert_eq!((host.shape(), host.row_pitch()), (&[3, 5, 4][..], 40));
            assert_eq!(*host.map_read::<u16>().unwrap(), [0; 60]);
            host.map_write::<u16>().unwrap().fill_with(|k| k as u16);
            let doubled = np::asarray(&*host * 2).unwrap();
            assert_eq!(host.read::<u16>().unwrap()[59], 59);

            host.map_write::<u16>().unwrap().write(58, &[7, 8]).unwrap();
            assert_eq!(doubled.read::<u16>().unwrap()[57..], [114, 116, 118]);
            assert_eq!(host.read::<u16>().unwrap()[57..], [57, 7, 8]);
            host.map_write::<u16>().unwrap().write(57, &[6]).unwrap();
            assert_eq!(np::sum(host.slice(index![-1, -1]), ..).unwrap().number().unwrap(), 77.into());

            host.set(index![0], doubled.slice(index![2])).unwrap();
            assert_eq!(host.map_read::<u16>().unwrap().as_ndarray().unwrap()[[0, 4, 3]], 118);
            host.resize(&[2, 31]).unwrap();
            assert_eq!(host.map_read::<u16>().unwrap()[58..], [7, 8, 0, 0]);

            assert_mentions(host.map_write::<u16>().unwrap().write(61, &[1, 2]), &["2 elements", "61", "62"]);
            assert_mentions(host.map_read::<f32>(), &["u16, not f32"]);
            assert!(HostArray::new(DType::F64, 1, 0, 3).unwrap().map_read::<f64>().unwrap().is_empty());
            let mut twos = HostArray::from_array(np::full(&[3], 2, DType::I8)).unwrap();
            assert_eq!(*twos.map_read::<i8>().unwrap(), [2; 3]);
        });
    }
    assert!(!modest_gpu().scope(|| HostArray::zeros(&[1], DType::U8).unwrap().is_unified()));
}

#[test]
fn host_arrays_need_a_second_buffer_only_where_memory_is_separate() {
    let gpu = Gpu::open("0").unwrap();
    gpu.scope(|| {
        let [mut input, mut output] = [(); 2].map(|()| HostArray::zeros(&[1 << 16], DType::F32).unwrap());
        for round in 0..5 {
            input.map_write::<f32>().unwrap().fill_with(|k| (k * round) as f32);
            output.set(&[], &*input + 1).unwrap();
            assert_eq!(output.map_read::<f32>().unwrap()[100], (100 * round + 1) as f32);
        }
        assert_eq!(gpu.memory_use().peak_bytes < 3 << 18, input.is_unified(), "{:?}", gpu.memory_use());
    });
}

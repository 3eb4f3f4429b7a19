use proptest::prelude::*;

use super::prelude::*;

/// The dispatches and compilations that `work` causes on `gpu`.
fn cost(gpu: &Gpu, work: impl FnOnce() -> Result<Array>) -> (u64, u64) {
    let before = gpu.activity();
    gpu.scope(work).unwrap().evaluate().unwrap();
    (gpu.activity().dispatches - before.dispatches, gpu.activity().compilations - before.compilations)
}

#[test]
fn an_expression_is_one_kernel_whatever_its_sizes_and_numbers() {
    let gpu = Gpu::open("0").unwrap();
    for (length, compilations) in [(1000, 1), (77, 0)] {
        let [a, b, c] = [1f32, 2.0, 3.0].map(|value| Array::from(vec![value; length]));
        assert_eq!(
            cost(&gpu, || np::asarray(np::sqrt(&a * &a + &b * &b) * np::exp(-&c) + length)),
            (1, compilations)
        );
    }
    for (side, compilations) in [(9, 1), (31, 0)] {
        let a = Array::from_vec(vec![1u8; side * side], &[side, side]).unwrap();
        let shared = |a: &Array| np::asarray(a.astype(DType::F32)? * np::linspace(0, 1, side, DType::F32));
        assert_eq!(
            cost(&gpu, || shared(&a).and_then(|t| np::asarray(&t * &t + &t + a.transpose()))),
            (1, compilations)
        );
    }
    let a = Array::from(vec![1f32; 200]);
    assert_eq!(cost(&gpu, || np::sum(&a * &a, ..)).0, 1);
}

#[test]
fn expressions_keep_the_values_that_they_were_written_with() {
    let mut a = np::arange(0, 4, 1, DType::I32).unwrap().copy().unwrap();
    a.evaluate().unwrap();
    let (doubled, view) = (np::asarray(&a * 2).unwrap(), a.slice(index![1..]).unwrap());
    a.set(index![..], 9).unwrap();
    assert_eq!(*doubled.read::<i32>().unwrap(), [0, 2, 4, 6]);
    assert_eq!(*view.read::<i32>().unwrap(), [1, 2, 3]);
    assert_eq!(*a.read::<i32>().unwrap(), [9; 4]);
}

#[test]
fn long_loops_neither_pile_up_nor_blow_up() {
    let gpu = Gpu::open("0").unwrap();
    gpu.scope(|| {
        let mut total = np::zeros(&[10_000], DType::U32).unwrap();
        for step in 0..3000u32 {
            total = np::asarray(total + vec![step; 10_000]).unwrap();
        }
        assert_eq!(total.read::<u32>().unwrap()[9_999], 2999 * 3000 / 2);
        assert!(gpu.memory_use().peak_bytes < 1000 * 40_000, "{:?}", gpu.memory_use());
        // Written out as one kernel, this would load 2^30 elements for each result.
        let mut row = Array::from(vec![1u32; 32]);
        for _ in 0..30 {
            row = np::asarray(row.slice(index![1..]).unwrap() + row.slice(index![..-1])).unwrap();
        }
        assert_eq!(*row.read::<u32>().unwrap(), [1 << 30; 2]);
    });
}

#[test]
fn threads_can_share_a_lazy_array() {
    let shared = np::asarray(np::arange(0, 5000, 1, DType::I32).unwrap() * 3).unwrap();
    std::thread::scope(|scope| {
        for offset in 0..4 {
            let shared = &shared;
            scope.spawn(move || {
                assert_eq!(np::max(shared + offset, ..).unwrap().item::<i32>().unwrap(), 14_997 + offset);
                assert_eq!(shared.read::<i32>().unwrap()[7], 21);
            });
        }
    });
}

#[test]
fn random_expressions_match_numpy_within_few_bindings() {
    let (numpy, gpu) = (std::cell::RefCell::new(NumPy::start()), modest_gpu());
    let [a] = numpy.borrow_mut().given(["sample('i4', 12, 6, 6)"]);
    let operations =
        prop::collection::vec((0..9, any::<prop::sample::Index>(), any::<prop::sample::Index>()), 1..40);
    proptest!(seeded(25), |(operations in operations)| gpu.scope(|| {
        let input = |k: usize| Array::from_vec(a.slice(index![k]).unwrap().read::<i32>().unwrap().to_vec(), &[6, 6]).unwrap();
        let (mut values, mut code): (Vec<Array>, String) = ((0..12).map(input).collect(), "[v := list(a)".into());
        for (operation, left, right) in operations {
            let (left, right) = (left.index(values.len()), right.index(values.len()));
            let (x, y) = (&values[left], &values[right]);
            let (value, text) = match operation {
                0 | 1 => (x + y, "x + y"),
                2 => (x * y - 3, "x * y - 3"),
                3 => (x.transpose() ^ y, "x.T ^ y"),
                4 => (x - y.slice(index![2]), "x - y[2]"),
                5 => (x + np::max(y, keepdims(1)), "x + y.max(1, keepdims=True)"),
                6 => (np::roll(x, 2, 0).unwrap() - y, "roll(x, 2, 0) - y"),
                7 => (np::where_(np::less(x, y), x, np::eye(6, 6, 1, DType::I32)), "where(x < y, x, eye(6, 6, 1, 'i4'))"),
                _ => (x.evaluate().unwrap() | y.flip(..), "x | flip(y)"),
            };
            values.push(np::asarray(value).unwrap());
            code += &format!(", x := v[{left}], y := v[{right}], v.append({text})");
        }
        let total = values.into_iter().map(Expression::from).reduce(np::bitwise_xor).unwrap();
        numpy.borrow_mut().same(total, &format!("{code}, bitwise_xor.reduce(v)][-1]"));
    }));
}

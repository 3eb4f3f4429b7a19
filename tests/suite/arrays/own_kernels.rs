use np::{ElementwiseKernel, HostArray, RawModule, ReductionKernel};

use super::prelude::*;

#[test]
fn an_elementwise_kernel_is_generic_broadcasts_and_fuses() {
    let kernel = ElementwiseKernel::new("x, y, gain: f32", "twice(x - y) * T(gain) + T(i)")
        .preamble("fn twice(v: T) -> T { return v + v; }");
    let other = ElementwiseKernel::new("x", "twice(x) > 3")
        .preamble("fn twice(v: T) -> T { return 2 * v; }")
        .returns(DType::Bool);
    let mut numpy = NumPy::start();
    for code in ["u1", "i8", "f4", "f8"] {
        for [a, b] in numpy.both_ways([&format!("sample('{code}', 5, 1)"), &format!("sample('{code}', 7)")]) {
            let expected = format!("(a - b) * 4 + arange(35, dtype='{code}').reshape(5, 7)");
            numpy.close(kernel.call((&a, &b, 2)), &expected, 2.0);
            numpy.same(other.call((kernel.call((&a, &b, 2)),)), &format!("({expected}) * 2.0 > 3"));
        }
    }
    let [a] = numpy.given(["sample('f8', 50)"]);
    numpy.close(
        ElementwiseKernel::new("x", "atan2_T(sin_T(x), exp_T(x))").call(&a),
        "atan2(sin(a), exp(a))",
        4.0,
    );

    let lookup = ElementwiseKernel::new("k, table: array", "load_table(u32(k))").returns(DType::F64);
    numpy.same(lookup.call(([3, 49], &a)) + lookup.call(([0, 1], a.flip(0))), "a[[3, 49]] + a[[49, 48]]");

    let gpu = Gpu::open("0").unwrap();
    for length in [5, 900] {
        let result = gpu.scope(|| np::asarray(kernel.call((vec![3f32; length], 1, length)) + 1)).unwrap();
        assert_eq!(result.read::<f32>().unwrap()[2], (4 * length + 3) as f32);
    }
    assert_eq!((gpu.activity().compilations, gpu.activity().dispatches), (1, 2));
}

#[test]
fn a_reduction_kernel_matches_numpy() {
    let distance = ReductionKernel::new("x, y", "abs(x - y)", "larger(a, b)", "0")
        .preamble("fn larger(a: T, b: T) -> T { return max(a, b); }");
    let parity = ReductionKernel::new("x", "x > 0", "a != b", "false").returns(DType::Bool);
    let mut numpy = NumPy::start();
    for [a, b] in numpy.both_ways(["sample('f4', 3, 20001)", "sample('f4', 20001)"]) {
        numpy.same(distance.call((&a, &b), ..), "abs(a - b).max()");
        numpy.same(distance.call((&a, &b), keepdims(0)), "abs(a - b).max(0, keepdims=True)");
        numpy.same(parity.call(&a, 1), "logical_xor.reduce(a > 0, 1)");
    }
}

#[test]
fn mistakes_in_a_kernel_are_named() {
    let a = Array::from(vec![1f32]);
    let call = |kernel: ElementwiseKernel| np::asarray(kernel.call(&a));
    assert_mentions(call(ElementwiseKernel::new("x", "x + z")), &["`x + z`", "`z`"]);
    assert_mentions(
        call(ElementwiseKernel::new("x", "f(x)").preamble("\nfn f(v: T) -> T { return w; }")),
        &["line 2", "`w`"],
    );
    assert_mentions(call(ElementwiseKernel::new("x", "x); } fn g() { (1")), &["one expression"]);
    assert_mentions(call(ElementwiseKernel::new("x, y", "x")), &["got 1 arguments", "2"]);
    assert_mentions(call(ElementwiseKernel::new("x: flot32", "x")), &["`flot32`", "f32"]);
    assert_mentions(call(ElementwiseKernel::new("i", "i")), &["`i` cannot name"]);
    assert_mentions(ReductionKernel::new("x", "x", "a +", "0").call(&a, ..), &["`a +`"]);
}

const MODULE: &str = "
struct Settings { gain: f32, shift: u32 }
@group(0) @binding(0) var<storage, read> source: array<f32>;
@group(0) @binding(3) var<storage, read_write> result: array<f32>;
@group(0) @binding(4) var<uniform> settings: Settings;
@group(0) @binding(7) var<storage, read_write> count: array<atomic<u32>>;
@compute @workgroup_size(64) fn rotate(@builtin(global_invocation_id) id: vec3<u32>) {
    let length = arrayLength(&source);
    if id.x < length { result[(id.x + settings.shift) % length] += source[id.x] * settings.gain; }
}
@compute @workgroup_size(64) fn zero_negatives(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&result) && result[id.x] < 0 { result[id.x] = 0; atomicAdd(&count[0], 1u); }
}";

#[test]
fn a_raw_module_runs_its_entry_points_on_arrays() {
    let (mut numpy, module) = (NumPy::start(), RawModule::new(MODULE).unwrap());
    let [a, b] = numpy.given(["sample('f4', 7, 11)", "sample('f4', 77)"]);
    for gpu in [Gpu::open("0").unwrap(), modest_gpu()] {
        gpu.scope(|| {
            let (mut result, mut count) = (b.clone(), HostArray::zeros(&[1], DType::U32).unwrap());
            let source = a.transpose().copy().unwrap();
            let before = source.evaluate().map(|_| gpu.activity().compilations).unwrap();
            for gain in [1f32, 2.0] {
                let kernel = module.kernel("rotate").bind("source", &source).bind_mut("result", &mut result);
                kernel.parameter("gain", gain).parameter("shift", 5u32).dispatch([2, 1, 1]).unwrap();
            }
            module
                .kernel("zero_negatives")
                .bind_mut("result", &mut result)
                .bind_mut("count", &mut count)
                .dispatch([2, 1, 1])
                .unwrap();
            assert_eq!(gpu.activity().compilations - before, 2);
            numpy.close(&result, "maximum(b + roll(a.T.ravel(), 5) * 3, 0)", 8.0);
            numpy.same(
                count.map_read::<u32>().unwrap().to_vec(),
                "uint32([sum(b + roll(a.T.ravel(), 5) * 3 < 0)])",
            );
            numpy.same(&b, "b");
        });
    }

    let mut result = b.clone();
    let mut rotate = |change: &dyn for<'a> Fn(np::RawKernel<'a>) -> np::RawKernel<'a>| {
        change(module.kernel("rotate").bind_mut("result", &mut result).parameter("gain", 1f32))
            .dispatch([1, 1, 1])
    };
    assert_mentions(rotate(&|kernel| kernel), &["uses `source`", "`bind`"]);
    assert_mentions(rotate(&|kernel| kernel.bind("sourse", &a)), &["did you mean `source`"]);
    assert_mentions(rotate(&|kernel| kernel.bind("source", [1.0])), &["`source` holds f32", "f64"]);
    assert_mentions(
        rotate(&|kernel| kernel.bind("source", &a).parameter("shift", 1f32)),
        &["`shift`", "one u32"],
    );
    assert_mentions(module.kernel("rotat").dispatch([1, 1, 1]), &["did you mean `rotate`"]);
    assert_mentions(module.kernel("rotate").dispatch([1 << 31, 1, 1]), &["2147483648"]);
    assert_mentions(RawModule::new("\n\nfn f() { oops; }"), &["line 3"]);
    for (start, size, words) in
        [("", 1, "at least 16 bytes"), ("", 5000, "5000"), ("override n: u32;", 1, "`n` has no value")]
    {
        let text = format!(
            "{start} @group(0) @binding(0) var<storage> a: array<vec4f>;
            @compute @workgroup_size({size}) fn main() {{ _ = a[0]; }}"
        );
        let run = |module: RawModule| module.kernel("main").bind("a", [1f32, 2.0]).dispatch([1, 1, 1]);
        assert_mentions(RawModule::new(text).and_then(run), &[words]);
    }
    numpy.same(result, "b");
}

/// A shader named `main.wgsl` that imports `twice` from a module of this text, named `units.wgsl`.
fn importing(main: &str, units: &str) -> cineflow::Wgsl {
    let main = cineflow::Wgsl::named("main.wgsl", &format!("import package::units::twice;\n{main}"));
    main.with_module("units", cineflow::Wgsl::named("units.wgsl", units))
}

const DOUBLING: &str = "@group(0) @binding(0) var<storage, read_write> values: array<f32>;
    @compute @workgroup_size(2) fn double(@builtin(local_invocation_index) k: u32) { values[k] = twice(values[k]); }";

#[test]
fn every_kind_of_own_kernel_may_import() {
    let generic = importing("const ONE = T(1);", "fn twice(v: T) -> T { return v + v; }");
    let odd = ElementwiseKernel::new("x", "twice(x) + ONE").preamble(generic.clone());
    assert_eq!(*np::asarray(odd.call(([1u32, 4],))).unwrap().read::<u32>().unwrap(), [3, 9]);
    assert_eq!(*np::asarray(odd.call(([0.25f32],))).unwrap().read::<f32>().unwrap(), [1.5]);
    let total = ReductionKernel::new("x", "twice(x)", "a + b * ONE", "0").preamble(generic);
    assert_eq!(total.call(([1i32, -5],), ..).unwrap().item::<i32>().unwrap(), -8);

    let module = RawModule::new(importing(DOUBLING, "fn twice(v: f32) -> f32 { return v + v; }")).unwrap();
    let mut values = Array::from(vec![1f32, 4.0]);
    module.kernel("double").bind_mut("values", &mut values).dispatch([1, 1, 1]).unwrap();
    assert_eq!(*values.read::<f32>().unwrap(), [2.0, 8.0]);
}

#[test]
fn a_mistake_in_an_imported_file_names_that_file_and_line() {
    let faulty = "// Doubles.\n\nfn twice(v: f32) -> f32 {\n    return v + w;\n}";
    let words = &["`units.wgsl`, line 4", "`w`", "return v + w;"];
    let each = ElementwiseKernel::new("x", "twice(x)").preamble(importing("", faulty));
    assert_mentions(np::asarray(each.call(([1f32],))), words);
    let total = ReductionKernel::new("x", "x", "a + twice(b)", "0").preamble(importing("", faulty));
    assert_mentions(total.call(([1f32],), ..), words);
    assert_mentions(RawModule::new(importing(DOUBLING, faulty)), words);
}

#[test]
fn a_kernel_of_threads_calls_each_once() {
    // More than one row of workgroups, and a ragged last one.
    let count = 65_535 * 64 + 77;
    let kernel =
        cineflow::Kernel::threads("fn thread(t: u32) { atomicAdd(&cf_output[t % 2u], THREADS - t); }", count);
    let spec = *crate::support::row(&[0u32; 2]).spec();
    let sums = kernel.updating(&Array::from(vec![0u32; 2])).run(spec).unwrap();
    let expected = |first: usize| (first..count).step_by(2).map(|t| count - t).sum::<usize>() as u32;
    assert_eq!(*sums.read::<u32>().unwrap(), [expected(0), expected(1)]);
    let too_many = cineflow::Kernel::threads("fn thread(t: u32) { store_output(t, t); }", (1 << 32) + 2);
    assert_mentions(too_many.run(spec), &["4294967298 threads"]);
}

//! Shaders that import, their placeholders, their errors, and the toolkit as a user's node has it.

use std::path::Path;

use cineflow::nodes::toolkit::{Planes, Values, histogram, kernels, moments, separable, window};
use cineflow::nodes::{Border, CustomKernel};
use cineflow::*;

use crate::support::*;

#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../examples/two_pass.rs"]
mod two_pass;

/// A node whose plan is this function, from its input to its output.
struct Planned<F>(F);

impl<F: Fn(&mut Plan, graph::Temporary) -> Result<graph::Temporary> + Send + 'static> Process for Planned<F> {
    type Ports = FilterPorts<Image>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let result = self.0(plan, plan.image(ports.input)?)?;
        plan.send(ports.output, result)
    }
}

fn planned(
    image: Image,
    plan: impl Fn(&mut Plan, graph::Temporary) -> Result<graph::Temporary> + Send + 'static,
) -> Result<Image> {
    apply(Planned(plan), image)
}

/// What a kernel makes of the row 1, 2, 3, which is bound as `image`.
fn run_kernel(kernel: Kernel) -> Result<Vec<f32>> {
    let image = row(&[1f32, 2.0, 3.0]);
    Ok(pixels(&kernel.bind("image", &image).run(*image.spec())?))
}

fn run(wgsl: impl Into<Wgsl>) -> Result<Vec<f32>> {
    run_kernel(Kernel::pixel(wgsl))
}

fn write(folder: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), text).unwrap();
    }
}

/// Asserts that an error has these words, and none of naga's numbers or of the linker's names.
#[track_caller]
fn assert_explains<T>(outcome: Result<T>, words: &[&str]) {
    let message = outcome.err().expect("it should have failed").to_string();
    let sentence = message.lines().next().unwrap();
    let prose: String = sentence.split('`').step_by(2).collect();
    assert!(!prose.contains('[') && !sentence.contains("cf_") && !sentence.contains("Scalar"), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message}\nlacks one of {words:?}");
}

#[test]
fn modules_keep_their_own_names() {
    let shader = "import package::double::{scaled, FACTOR as TWO};
        import super::triple::scaled as tripled;
        const FACTOR = 100.0;
        fn abs(v: f32) -> f32 { return 0.0; }
        fn pixel(image: f32) -> f32 { return scaled(image) + 10.0 * tripled(image) + FACTOR * TWO + abs(1.0); }";
    let module = |factor: u32| {
        format!("const FACTOR = {factor}.0; fn scaled(v: f32) -> f32 {{ return abs(-v) * FACTOR; }}")
    };
    let wgsl = Wgsl::from(shader).with_module("double", module(2)).with_module("triple", module(3));
    assert_eq!(run(wgsl).unwrap(), [232.0, 264.0, 296.0]);
}

#[test]
fn a_module_uses_the_composers_names_and_calls_back_into_the_shader() {
    let sum = "import package::term; fn total() -> f32 { return term(load_image(0u)) + term(params.extra); }";
    let shader = "import super::sum::total; fn term(v: f32) -> f32 { return v * v; } fn pixel() -> f32 { return total(); }";
    let kernel = Kernel::pixel(Wgsl::from(shader).with_module("sum", sum)).parameter("extra", 3f32);
    assert_eq!(run_kernel(kernel).unwrap(), [10.0; 3]);

    let imported = Wgsl::from("import super::a::twice as pixel;")
        .with_module("a", "fn twice(image: f32) -> f32 { return 2.0 * image; }");
    assert_eq!(run(imported).unwrap(), [2.0, 4.0, 6.0]);
}

#[test]
fn the_wgsl_step_imports_files_beside_its_own_and_built_in_modules() {
    let folder = tempfile::tempdir().unwrap();
    let main = "import super::lib::gain::amplified;\nimport cineflow::pixels::rgb;\n\
                const BIAS = 1.0;\nfn pixel(image: f32) -> f32 { return amplified(rgb(image).g); }";
    let gain = "import super::super::main::BIAS;\nimport super::super::super::common::TEN;\n\
                fn amplified(v: f32) -> f32 { return v * params.gain + BIAS + TEN; }";
    write(
        folder.path(),
        &[("own/main.wgsl", main), ("own/lib/gain.wesl", gain), ("common.wgsl", "const TEN = 10.0;")],
    );
    let path = folder.path().join("own/main.wgsl");
    assert_eq!(Wgsl::from_file(&path).unwrap().files().len(), 3);
    let node = CustomKernel::from_file(&path).unwrap().parameter("gain", 2.0);
    assert_eq!(pixels::<u8>(&apply(node, row(&[1u8, 20])).unwrap()), [13, 51]);

    write_mhd(&folder.path().join("in.mhd"), 2, 1, &[1, 20], "");
    cineflow(folder.path(), &["run", "in.mhd", "wgsl:file=own/main.wgsl,gain=3", "-o", "out.npy"], 0, &[]);
    assert_eq!(read_npy::<u8>(&folder.path().join("out.npy")).1, [14, 71]);

    write(folder.path(), &[("common.wgsl", "\n\nconst TEN = 10.0 +;")]);
    assert_explains(
        run(kernels::with_pixels(Wgsl::from_file(&path).unwrap(), row(&[0u8]).spec())),
        &["common.wgsl`, line 3"],
    );
    std::fs::remove_file(folder.path().join("common.wgsl")).unwrap();
    assert_explains(CustomKernel::from_file(&path), &["gain.wesl`, line 2", "no module", "common.wgsl"]);
}

#[test]
fn placeholders_are_whole_names_and_must_match_their_definitions() {
    let shader = || {
        Wgsl::named(
            "a.wgsl",
            "fn add_$TYPE(v: $TYPE) -> $TYPE { return $SUM; } // $NOT\nfn pixel(image: f32) -> f32 { return add_f32(image) + $TYPE_2; }",
        )
    };
    let defined = || shader().define("TYPE", "f32").define("SUM", "v + // one\n$TYPE(1)");
    assert_eq!(run(defined().define("TYPE_2", 0.5)).unwrap(), [2.5, 3.5, 4.5]);
    assert_explains(run(defined()), &["`a.wgsl`, line 2", "`$TYPE_2` has no definition"]);
    assert_explains(
        run(defined().define("TYPE_2", 1).define("NOT", 1)),
        &["`a.wgsl`", "`$NOT` occurs nowhere"],
    );
    assert_explains(run(defined().define("TYPE_2", "$TYPE_2 $TYPE_2")), &["line 2", "never ends"]);
    assert_explains(run(defined().define("TYPE_2", "\n\nwrong")), &["line 2", "`wrong` is not declared"]);
}

/// Statements with a usual mistake, and what its error must say.
const MISTAKES: &[(&str, &[&str])] = &[
    ("let a = half(whole);", &["`half` takes `f32` as `v`", "`whole` (`u32`)"]),
    ("let a = half(v, v);", &["`half` takes 1 argument(s), but is given 2"]),
    ("let a = load_image(v);", &["`load_image` takes `u32`", "`v` (`f32`)"]),
    ("return whole;", &["`faulty` must return `f32`", "`whole` (`u32`)"]),
    ("return;", &["`faulty` must return `f32`"]),
    ("let a = v * whole;", &["`*` cannot combine `v` (`f32`) with `whole` (`u32`)"]),
    ("let a = v - abs(whole);", &["`v` (`f32`) with `abs(whole)` (`u32`)"]),
    ("let a = vec2(v) + vec3(v);", &["`+`", "`vec2<f32>`", "`vec3<f32>`"]),
    ("let a = !v;", &["`!`", "f32"]),
    ("let a = wohle;", &["`wohle` is not declared; did you mean `whole`?"]),
    ("let a = angle_of(vec2(v));", &["import cineflow::angle::angle_of;"]),
    ("var a = v; a = whole;", &["`u32` to `f32`"]),
    ("var a = v; a = vec2(v);", &["`vec2<f32>`", "`f32`"]),
    ("let a = v && true;", &["f32"]),
    ("let a = vec2(v, whole);", &["at index 1"]),
    ("v = 1.0;", &["assign"]),
    ("if v { return v; }", &["one `bool`", "`v` (`f32`)"]),
    ("let a = select(v, whole, true);", &["f32", "u32"]),
    ("let a = select(v, v, v);", &["`select`", "f32"]),
    ("let a = max(v, whole);", &["`max`", "f32"]),
    ("let a = sin(whole);", &["`sin`", "one of f32, vec2<f32>"]),
    ("let a = vec3(v, v);", &["`vec3<f32>` takes 3 components, but is given 2"]),
    ("let a = vec2(v)[v];", &["index", "`v` (`f32`)"]),
    ("let a = vec2(v).z;", &["`z`"]),
    ("let a = v[0];", &["index"]),
    ("let a: u32 = v;", &["`u32`", "`f32`"]),
    ("let a = params.missing;", &["`missing`"]),
    ("let a = v", &["expected"]),
];

#[test]
fn usual_mistakes_are_explained_at_their_line_in_a_shader_a_module_and_after_unrolling() {
    for (statement, words) in MISTAKES {
        let faulty = format!(
            "fn half(v: f32) -> f32 {{ return v / 2.0; }}\n/* Two lines\nof comment. */\nfn faulty(v: f32) -> f32 {{\n\
             let whole = u32(v);\nfor /* unrolled */ (var k = 0; k < 3; k++) {{\n_ = k;\n{statement} }}\nreturn v;\n}}\n"
        );
        let pixel = "fn pixel(image: f32) -> f32 { return faulty(image); }";
        let alone = Wgsl::named("faulty.wgsl", &format!("{faulty}{pixel}"));
        let importing = Wgsl::from(format!("import super::faulty::faulty;\n{pixel}"))
            .with_module("faulty", Wgsl::named("faulty.wgsl", &faulty));
        let words = [words, &["`faulty.wgsl`, line 8", statement][..]].concat();
        for kernel in [Kernel::pixel(alone), Kernel::pixel(importing).unrolled()] {
            assert_explains(run_kernel(kernel), &words);
        }
    }
}

#[test]
fn a_bad_store_is_explained() {
    let store = |statement: &str| {
        run_kernel(Kernel::threads(
            Wgsl::named("a.wgsl", &format!("fn thread(t: u32) {{\n{statement}\n}}")),
            3,
        ))
    };
    assert_explains(
        store("store_output(t, t);"),
        &["`a.wgsl`, line 2", "`store_output` takes `f32`", "`t` (`u32`)"],
    );
    assert_explains(store("params.x = 1.0;"), &["`a.wgsl`, line 2"]);
    assert_explains(
        run_kernel(Kernel::threads(Wgsl::named("a.wgsl", "fn treads() {}"), 3)),
        &["`a.wgsl`", "`thread`"],
    );
}

#[test]
fn a_mistake_that_shows_only_in_the_whole_kernel_names_its_line() {
    // A directive must come before all declarations, and those of the composer come first.
    let shader = "\n\ndiagnostic(off, derivative_uniformity);\nfn pixel() -> f32 { return 0.0; }";
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), &[("a.wgsl", shader)]);
    write_mhd(&folder.path().join("in.mhd"), 2, 1, &[1, 20], "");
    let mut run = command(folder.path(), &["run", "in.mhd", "wgsl:file=a.wgsl", "-o", "out.npy"]);
    // Every kernel that the tests save is later expected to compile.
    let output = run.env_remove("CINEFLOW_DUMP_SHADERS").output().unwrap();
    assert_exit(output, 1, &["`a.wgsl`, line 3", "diagnostic("]);
}

#[test]
fn bad_imports_are_explained_at_their_line() {
    for (import, words) in [
        ("import cineflow::angel::angle_of;", &["no module `cineflow::angel`", "did you mean `angle`?"][..]),
        ("import cineflow::angle::angel_of;", &["`cineflow::angle` has no `angel_of`", "`angle_of`"]),
        ("import cineflow::angle;", &["`cineflow::angle` is a module"]),
        ("import super::missing::f;", &["no module `package::missing`", "with_module"]),
        ("import elsewhere::module::f;", &["starts with `cineflow::`"]),
        ("import cineflow::angle::*;", &["needs a name where it has `*`"]),
        ("import cineflow::angle::{angle_of;", &["needs `}`"]),
        ("import cineflow::angle::angle_of", &["`;` missing"]),
        ("import cineflow::angle::angle_of as pixel;", &["`pixel` is taken"]),
        ("const A = cineflow::angle::B;", &["belongs in an import"]),
        ("fn f() { import cineflow::angle::angle_of; }", &["move it to the top"]),
        ("fn f() { if true { }", &["never closed"]),
        ("/* open", &["never closed"]),
    ] {
        let wgsl = Wgsl::named("a.wgsl", &format!("\n{import}\nfn pixel() -> f32 {{ return 0.0; }}"));
        assert_explains(run(wgsl), &[words, &["`a.wgsl`, line 2"]].concat());
    }
    let unset = "import cineflow::border::tap; fn pixel(at: vec3i) -> f32 { return tap(at); }";
    assert_explains(run(unset), &["`shaders/modules/border.wgsl`, line", "`Border::apply`"]);
    let unimported = Wgsl::from("import super::a::f; const B = 1.0; fn pixel() -> f32 { return f(); }");
    assert_explains(
        run(unimported.with_module("a", "fn f() -> f32 { return B; }")),
        &["`package::a`, line 1", "`B` is not declared; import it"],
    );
}

#[test]
fn modules_may_import_each_other_but_functions_may_not_call_in_a_circle() {
    let with = |b: &str| {
        Wgsl::from("import super::a::f; fn pixel() -> f32 { return f(); }")
            .with_module(
                "a",
                Wgsl::named("a.wgsl", "import super::b::g;\nconst ONE = 1.0;\nfn f() -> f32 { return g(); }"),
            )
            .with_module(
                "b",
                Wgsl::named(
                    "b.wgsl",
                    &format!("import super::a::{{f, ONE}};\n\nfn g() -> f32 {{ return {b}; }}"),
                ),
            )
    };
    assert_eq!(run(with("ONE")).unwrap(), [1.0; 3]);
    assert_explains(run(with("f()")), &[".wgsl`, line 3", "cyclic"]);
}

#[test]
fn comments_names_and_unused_imports_do_not_change_a_kernel() {
    let folder = tempfile::tempdir().unwrap();
    write_mhd(&folder.path().join("in.mhd"), 16, 4, &noise(64, 1), "");
    // The entry point says how many pixels each invocation makes.
    let entry_point = |name: &str, shader: &str| {
        write(folder.path(), &[(&format!("{name}.wgsl"), shader)]);
        let (step, output, dump) =
            (format!("wgsl:file={name}.wgsl"), format!("{name}.npy"), folder.path().join(name));
        std::fs::create_dir(&dump).unwrap();
        let mut run = command(folder.path(), &["run", "in.mhd", &step, "-o", &output]);
        assert_exit(run.env("CINEFLOW_DUMP_SHADERS", &dump).output().unwrap(), 0, &[]);
        let mut kernels = std::fs::read_dir(dump)
            .unwrap()
            .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
        kernels.find_map(|kernel| Some(kernel.split_once("fn cf_main")?.1.to_string())).unwrap()
    };
    let shader = |name: &str, value: &str| {
        format!("fn pixel(image: f32) -> f32 {{ let {name} = image; return {value}; }}")
    };
    write(folder.path(), &[("loops.wgsl", "fn idle() { loop { break; } }")]);
    let (comments, name) =
        ("// This does not loop for a while, nor call sample_image(at).\n".repeat(40), "v".repeat(900));
    let wordy = format!("import super::loops::idle;\n{comments}{}", shader(&name, &name));
    let plain = entry_point("plain", &shader("v", "v"));
    assert_eq!(entry_point("wordy", &wordy), plain);
    assert_ne!(entry_point("long", &shader("v", &["sqrt(v)"; 60].join(" + "))), plain);
}

/// The pixel at a position that is mirrored about the edge pixels, as often as it takes.
fn mirrored(mut at: isize, length: usize) -> usize {
    let last = length as isize - 1;
    while last > 0 && !(0..=last).contains(&at) {
        at = if at < 0 { -at } else { 2 * last - at };
    }
    at.clamp(0, last) as usize
}

#[test]
fn the_two_pass_example_matches_a_plain_loop() {
    // One pixel, an image narrower than the tent, and rows that end within a word.
    for (width, height, radius) in [(1, 1, 2), (3, 9, 4), (37, 11, 4)] {
        let values = noise(width * height, 5);
        let blurred = |index: usize| {
            let (x, y, mut sum, mut total) = ((index % width) as isize, (index / width) as isize, 0.0, 0.0);
            for (dx, dy) in
                (-radius..=radius).flat_map(|dx: isize| (-radius..=radius).map(move |dy| (dx, dy)))
            {
                let weight = ((radius + 1 - dx.abs()) * (radius + 1 - dy.abs())) as f64;
                sum += weight * f64::from(values[mirrored(y + dy, height) * width + mirrored(x + dx, width)]);
                total += weight;
            }
            sum / total
        };
        let result =
            apply(two_pass::TentBlur { radius: radius as usize }, noise_image(width, height, 5)).unwrap();
        let actual: Vec<f64> = pixels::<u8>(&result).into_iter().map(f64::from).collect();
        // The result is rounded once, to a whole number.
        assert_within(&actual, &(0..width * height).map(blurred).collect::<Vec<_>>(), 0.501);
    }
}

#[test]
fn the_manuals_window_filter_matches_a_plain_loop() {
    let manual = include_str!("../../docs/shaders.md");
    let shader = manual
        .split("```wgsl\n")
        .find(|block| block.starts_with("// range.wgsl"))
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let (width, height) = (7, 5);
    let result = planned(noise_image(width, height, 3), move |plan, image| {
        Planes::filter(plan, image, [1, 1, 0], Border::Mirror, |plan, planes| {
            let kernel = window::kernel(planes, shader, Values::Floats, [3, 3, 1], |_| 1.0)?;
            planes.run(plan, kernel, image.spec().dtype())
        })
    });
    let values = noise(width * height, 3);
    let range = |index: usize| {
        let (x, y) = ((index % width) as isize, (index / width) as isize);
        let around =
            (0..9).map(|k| values[mirrored(y + k / 3 - 1, height) * width + mirrored(x + k % 3 - 1, width)]);
        around.clone().max().unwrap() - around.min().unwrap()
    };
    assert_eq!(pixels::<u8>(&result.unwrap()), (0..width * height).map(range).collect::<Vec<_>>());
}

#[test]
fn the_toolkit_counts_and_summarizes_and_refuses_nonsense() {
    let image = || row(&[3u8, 200, 3, 10]);
    let counts = pixels::<u32>(&planned(image(), histogram::of_frame).unwrap());
    assert_eq!((counts[3], counts[10], counts[200], counts.iter().sum()), (2, 1, 1, 4u32));
    let summary = pixels::<f32>(&planned(image(), moments::of_frame).unwrap());
    assert_eq!([summary[0], summary[1], summary[3], summary[4]], [4.0, 54.0, 3.0, 200.0]);

    assert_mentions(
        planned(image(), |plan, image| histogram::of_tiles(plan, image, [0, 1], Border::Repeat)),
        &["tiles"],
    );
    assert_mentions(
        planned(image(), |plan, image| {
            Planes::filter(plan, image, [1, 1, 0], Border::Repeat, |plan, planes| {
                separable::filter(plan, planes, &[&[1.0], &[]], DType::U8)
            })
        }),
        &["[1, 0] weights"],
    );
    assert_mentions(
        planned(image(), |plan, image| {
            Planes::filter(plan, image, [1, 1, 0], Border::Repeat, |plan, planes| {
                planes.run(plan, window::weighted_sum(planes, [0, 1, 1], |_| 1.0)?, DType::U8)
            })
        }),
        &["extent"],
    );
}

proptest::proptest! {
    #![proptest_config(seeded(512))]
    #[test]
    fn any_text_links_or_gives_an_error(
        text in "(import |cineflow::angle::|super::|package::|a|b|A| as |fn |const |for /\\* unrolled \\*/ \\(var |[{}();,:$@=<+*/\n]|\\PC){0,24}"
    ) {
        match Wgsl::from(&text).with_module("a", &text).define_optional("A", &text).to_plain() {
            Ok(plain) => proptest::prop_assert!(!kernel::syntax::words(&plain).any(|word| word == "$")),
            Err(error) => proptest::prop_assert!(matches!(error, Error::Shader { .. }), "{error}"),
        }
    }
}

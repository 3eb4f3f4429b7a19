//! The kernel of one pass of Stockham's transform, which needs no reordering afterwards.
//!
//! The array is `[lines, length, inner]`. After passes whose radices multiply to `done`, each line
//! holds transforms of that length; a pass of radix `r` joins `r` of them. Within the pass, stages
//! do the same to its `r` points, through workgroup memory. Only radices are baked into the code.

use super::butterfly::{Code, root};
use super::schedule::{Pass, places};
use crate::array::lazy::{Handling, family, shader, value_type};
use crate::array::{Array, DType};
use crate::kernel::{Kernel, Reach, Wgsl, grid, listed};
use crate::{Complex, Result};

/// A pass with its code and its tables, which the host computes in double precision.
pub(super) struct PassKernel {
    wgsl: Wgsl,
    radix: usize,
    columns: usize,
    done: usize,
    tables: Vec<(&'static str, Array)>,
}

/// Makes a table of `root(exponent(k), n)` for each `k` under `count`.
pub(super) fn roots(count: usize, exponent: impl Fn(u64) -> u64, n: usize, dtype: DType) -> Result<Array> {
    Array::from_numbers((0..count as u64).map(|k| root(exponent(k), n as u64)), &[count], dtype)
}

impl PassKernel {
    pub fn new(pass: &Pass, done: usize, dtype: DType, spares_loads: bool) -> Result<Self> {
        let (radix, mut tables) = (pass.stages.iter().product::<usize>(), Vec::new());
        let table_type = if spares_loads { DType::Complex128 } else { dtype };
        if done > 1 {
            // The table has a row for each point, so that neighboring transforms load neighbors.
            let rows = if spares_loads { 2 } else { radix };
            tables.push((
                "twiddles",
                roots(rows * done, |k| k / done as u64 * (k % done as u64), radix * done, table_type)?,
            ));
        }
        if pass.stages.len() > 1 {
            tables.push(("roots", roots(radix, |k| k, radix, table_type)?));
        }
        let wgsl =
            Writer { pass, radix, dtype, is_first_pass: done == 1, spares_loads, code: Code::default() }
                .finish()
                .define("TABLES", listed(tables.len(), |table| format!("get_{}", tables[table].0)));
        Ok(Self { wgsl, radix, columns: pass.columns, done, tables })
    }

    /// Each loaded point is multiplied, part by part, by `before`, and each stored one by `after`.
    /// That is how the forward transform also conjugates and scales.
    pub fn run(
        &self,
        array: &Array,
        axis: usize,
        reach: Reach,
        [before, after]: [Complex<f64>; 2],
    ) -> Result<Array> {
        let (dtype, transforms) = (array.dtype(), array.size() / self.radix);
        let mut kernel = Kernel::compute(self.wgsl.clone(), grid(transforms.div_ceil(self.columns)))
            .bind_with("points", array, reach)
            .size("transforms", transforms)
            .divisor("per_line", array.shape()[axis] / self.radix)
            .divisor("inner", array.shape()[axis + 1..].iter().product())
            .divisor("done", self.done);
        for (name, table) in &self.tables {
            kernel = kernel.bind_stored(name, table);
        }
        kernel
            .value("before", &Array::scalar(before, dtype)?)?
            .value("after", &Array::scalar(after, dtype)?)?
            .launch("array FFT", Handling::Values, array.shape(), dtype)
    }
}

/// Writes the stages of a pass as straight code.
struct Writer<'a> {
    pass: &'a Pass,
    radix: usize,
    dtype: DType,
    is_first_pass: bool,
    /// Whether loads are what costs; see [`Capacity`](super::schedule::Capacity).
    spares_loads: bool,
    code: Code,
}

impl Writer<'_> {
    /// The points of the small transform `number` of a stage, each times its twiddle factor.
    /// The stages before have joined `done` points.
    fn load(&mut self, number: &str, size: usize, done: usize) -> Vec<String> {
        let (count, family) = (self.radix / size, family(self.dtype));
        let at = |k: usize| format!("({number} + {}u)", k * count);
        let from_table = |k: usize| match done {
            1 if self.is_first_pass || (k == 0 && count == 1) => None,
            1 => Some(format!("get_twiddles({} * params.done + phase)", at(k))),
            _ => (k > 0).then(|| format!("get_roots({number} % {done}u * {}u)", k * count / done)),
        };
        let mut twiddles: Vec<Option<String>> = (0..size).map(from_table).collect();
        if let Some(Some(first)) = twiddles.get(1).filter(|_| self.spares_loads) {
            // Powers in f64 round to the same f32 as a table would hold.
            let mut powers = vec![String::new(), self.code.name(first.clone())];
            for k in 2..size {
                powers.push(self.code.name(format!(
                    "fused_product_complex_f64({}, {})",
                    powers[k / 2],
                    powers[k - k / 2]
                )));
            }
            twiddles = powers
                .iter()
                .map(|power| (!power.is_empty()).then(|| format!("vec2<f32>({power})")))
                .collect();
        }
        let first = self.code.name(format!("source + {number} * source_step"));
        let point = |(k, twiddle): (usize, Option<String>)| {
            let stored = match done {
                1 if self.is_first_pass => {
                    format!("get_points({first} + {}u * source_step) * before()", k * count)
                }
                1 => format!("get_points({first} + {}u * source_step)", k * count),
                _ => format!("fetch(place({}, column))", at(k)),
            };
            self.code.name(
                twiddle
                    .map_or(stored.clone(), |twiddle| format!("fused_product_{family}({stored}, {twiddle})")),
            )
        };
        twiddles.into_iter().enumerate().map(point).collect()
    }

    fn stage(&mut self, size: usize, done: usize) {
        let (count, threads, is_last) = (self.radix / size, self.pass.threads, done * size == self.radix);
        // An invocation may have several small transforms, and the last of them may not exist.
        let firsts = (0..count).step_by(threads);
        let numbers: Vec<String> = firsts
            .clone()
            .map(|first| self.code.name(format!("min(thread + {first}u, {}u)", count - 1)))
            .collect();
        let loaded: Vec<Vec<String>> = numbers.iter().map(|number| self.load(number, size, done)).collect();
        if done > 1 && !is_last {
            self.code.text += "workgroupBarrier();\n";
        }
        for ((first, number), points) in firsts.zip(numbers).zip(loaded) {
            let results = self.code.transform(points);
            let start = self.code.name(format!("{number} / {done}u * {}u + {number} % {done}u", done * size));
            let store = |(k, value): (usize, &String)| match is_last {
                true => {
                    format!(
                        "put(result + {start} * result_step + {}u * result_step, {value} * after());\n",
                        k * done
                    )
                }
                false => format!("leave(place({start} + {}u, column), {value});\n", k * done),
            };
            let stores: String = results.iter().enumerate().map(store).collect();
            self.code.text += &format!("if is_live && thread + {first}u < {count}u {{\n{stores}}}\n");
        }
        if !is_last {
            self.code.text += "workgroupBarrier();\n";
        }
    }

    fn finish(mut self) -> Wgsl {
        let Pass { stages, threads, columns, is_along, is_shuffled } = self.pass;
        let lines =
            if self.spares_loads && (*is_along || stages.len() == 1) { stages[0].div_ceil(8) } else { 0 };
        let touch = |round: usize| {
            let source = format!("bitcast<u32>(get_points(ahead(source, source_step, lane, {round}u)).x)");
            format!(" ^ {source} ^ cf_touch(ahead(start_of_result, result_step, lane, {round}u))")
        };
        // The touched values are used, though only as a zero, so that the driver keeps their loads.
        let touches: String = (0..lines).map(touch).collect();
        self.code.text += &format!("let result = start_of_result + ((0u{touches}) & cf_params.zero);\n");
        stages.iter().fold(1, |done, &size| {
            self.stage(size, done);
            done * size
        });
        let (radix, value) = (self.radix, value_type(self.dtype));
        let (cell, fetched, left) = match self.spares_loads {
            true => {
                ("u64", "bitcast<vec2<f32>>(words_u64(exchange[at]))", "value_u64(bitcast<vec2<u32>>(v))")
            }
            false => (value, "exchange[at]", "v"),
        };
        let declarations = format!(
            "const RADIX = {radix}u; const THREADS = {threads}u; const COLUMNS = {columns}u;\n\
             const IS_ALONG = {is_along}; const IS_SHUFFLED = {is_shuffled};\n\
             var<workgroup> exchange: array<{cell}, {}>;\n\
             fn fetch(at: u32) -> {value} {{ return {fetched}; }}\n\
             fn leave(at: u32, v: {value}) {{ exchange[at] = {left}; }}",
            if stages.len() > 1 { places(radix * columns, *is_shuffled) } else { 1 },
        );
        shader!("fft_pass.wgsl").define("STAGES", self.code.text).with_generated(&declarations)
    }
}

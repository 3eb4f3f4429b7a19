//! An operation that is not element-wise: WGSL with its own work for each invocation.
//!
//! For an input `x` the text may call `get_x(i)` and `get4_x(q)` for values, or `raw_x(i)` and
//! `raw4_x(q)` for words. It stores with `put(i, v)` and `put4(q, v)`, or `put_raw` and `put4_raw`.
//! The text keeps its indices in range.
//!
//! Older software drivers allow an invocation's loops 65,535 rounds in all, and others reset the
//! device if one takes long. So no invocation's work may grow with the array.

use super::addressing::reciprocal;
use super::node::Work;
use super::wgsl::{pixel_of, raw_loads};
use super::{Parameters, family, value_type, words_type};
use crate::array::shape::checked_size;
use crate::array::{Array, DType};
use crate::kernel::{Call, Form, Reach, WORKGROUP_SIZE, grid, listed};
use crate::{Gpu, Result};

/// The text of a file in `shaders/array/`.
macro_rules! shader {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/array/", $path))
    };
}

pub(crate) use shader;

#[must_use]
pub(crate) struct Launch {
    text: String,
    inputs: Vec<(String, Array, Reach)>,
    pub parameters: Parameters,
    may_overwrite: bool,
}

impl Launch {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            inputs: Vec::new(),
            parameters: Parameters::default(),
            may_overwrite: false,
        }
    }

    /// Replaces a placeholder in the text.
    pub fn define(self, placeholder: &str, text: impl ToString) -> Self {
        Self { text: self.text.replace(placeholder, &text.to_string()), ..self }
    }

    /// Replaces `VALUE` and `FAMILY` with the type of these values and the ending of their functions.
    pub fn computing_in(self, dtype: DType) -> Self {
        self.define("VALUE", value_type(dtype)).define("FAMILY", family(dtype))
    }

    /// Makes the text work on the words of such elements, where it would work on their values.
    pub fn on_words(self, dtype: DType) -> Self {
        let renamed = [("get_", "raw_"), ("get4_", "raw4_"), ("put(", "put_raw("), ("put4(", "put4_raw(")];
        renamed
            .into_iter()
            .fold(self.define("VALUE", words_type(dtype)), |launch, (old, new)| launch.define(old, new))
    }

    pub fn append(self, declarations: &str) -> Self {
        Self { text: self.text + declarations, ..self }
    }

    /// Binds an array's elements in C order.
    pub fn input(mut self, name: &str, array: &Array, reach: Reach) -> Self {
        self.inputs.push((name.into(), array.clone(), reach));
        self
    }

    /// Starts the output as `array`. If it `may_overwrite`, nothing else holds that array's buffer.
    pub fn updating(self, array: &Array, may_overwrite: bool) -> Self {
        Self { may_overwrite, ..self.input("initial", array, Reach::Initial) }
    }

    /// Sets `params.NAME`, a `u32`.
    pub fn parameter(mut self, name: &str, value: usize) -> Self {
        self.parameters.set(name, (value as u32).into());
        self
    }

    /// Like [`Launch::parameter`], and declares `over_NAME(i)`, which divides an index by it quickly.
    pub fn divisor(mut self, name: &str, value: usize) -> Self {
        let [multiplier, shift] = reciprocal(value).map(|word| self.parameters.word(word));
        let function =
            format!("fn over_{name}(i: u32) -> u32 {{ return divide_index(i, {multiplier}, {shift}); }}\n");
        self.parameter(name, value).append(&function)
    }

    /// Calls the text's `fn thread(t: u32)` for each `t` under `threads`.
    pub fn on_threads(self, threads: usize, shape: &[usize], dtype: DType) -> Result<Array> {
        let entry = format!(
            "@compute @workgroup_size({WORKGROUP_SIZE})\n\
             fn main(@builtin(global_invocation_id) id: vec3<u32>) {{\n\
             let t = id.y * cf_params.runs_per_row + id.x; if t < params.threads {{ thread(t); }} }}\n"
        );
        self.parameter("threads", threads).append(&entry).on_workgroups(
            threads.div_ceil(WORKGROUP_SIZE),
            shape,
            dtype,
        )
    }

    /// Runs the text's own entry point on at least this many workgroups, which are numbered
    /// `workgroup_id.y * params.groups_per_row + workgroup_id.x`.
    pub fn on_workgroups(self, count: usize, shape: &[usize], dtype: DType) -> Result<Array> {
        let (gpu, workgroups) = (Gpu::current()?, grid(count));
        let Self { mut text, inputs, parameters, may_overwrite } =
            self.parameter("groups_per_row", workgroups[0] as usize);
        for (name, input, _) in &inputs {
            text += &accessors(&text, name, input.dtype(), &gpu)?;
        }
        text += &stores(&text, dtype, &gpu)?;
        let described = inputs.iter().map(|(name, input, reach)| (name.clone(), input.dtype(), *reach));
        let (piece, values) = parameters.into_piece(text, Form::Compute, described, dtype)?;
        let call = Call { piece, values, pixels: checked_size(shape)?, workgroups, may_overwrite };
        let packed = inputs.iter().map(|(_, input, _)| input.packed()).collect::<Result<_>>()?;
        Array::lazy(Work::Kernel(call), packed, shape, dtype, false)
    }
}

/// The functions of one input that `text` calls.
fn accessors(text: &str, name: &str, dtype: DType, gpu: &Gpu) -> Result<String> {
    let calls = |how: &str| text.contains(&format!("{how}_{name}("));
    let mut functions = raw_loads(name, dtype, calls("get") || calls("raw"), calls("get4") || calls("raw4"));
    let value = value_type(dtype);
    if calls("get") {
        gpu.require(dtype)?;
        functions +=
            &format!("fn get_{name}(i: u32) -> {value} {{ return value_{dtype}(raw_{name}(i)); }}\n");
    }
    if calls("get4") {
        gpu.require(dtype)?;
        let four = listed(4, |position| format!("value_{dtype}(v[{position}])"));
        functions += &format!(
            "fn get4_{name}(q: u32) -> array<{value}, 4> {{ let v = raw4_{name}(q); return array({four}); }}\n"
        );
    }
    Ok(functions)
}

/// The stores that `text` calls.
fn stores(text: &str, dtype: DType, gpu: &Gpu) -> Result<String> {
    let (words, value, mut functions) = (words_type(dtype), value_type(dtype), String::new());
    if text.contains("put(") {
        gpu.require(dtype)?;
        functions += &format!("fn put(i: u32, v: {value}) {{ put_raw(i, words_{dtype}(v)); }}\n");
    }
    if text.contains("put4(") {
        gpu.require(dtype)?;
        let four = listed(4, |position| format!("words_{dtype}(v[{position}])"));
        functions += &format!("fn put4(q: u32, v: array<{value}, 4>) {{ put4_raw(q, array({four})); }}\n");
    }
    if text.contains("put(") || text.contains("put_raw(") {
        functions +=
            &format!("fn put_raw(i: u32, v: {words}) {{ cf_store(i, {}); }}\n", pixel_of("v", dtype));
    }
    if text.contains("put4(") || text.contains("put4_raw(") {
        let four = listed(4, |position| pixel_of(&format!("v[{position}]"), dtype));
        functions +=
            &format!("fn put4_raw(q: u32, v: array<{words}, 4>) {{ cf_store4(q, array({four})); }}\n");
    }
    Ok(functions)
}

//! What arrays add to the kernel builder, for operations that are not element-wise.
//!
//! Such an operation's shader imports from two modules that are written here:
//!
//! - For an input `x`, `package::inputs` has `get_x(i)`, which gives element `i`, and `get4_x(q)`, which gives
//!   elements `4q` to `4q + 3`.
//! - `package::output` has `put(i, v)` and `put4(q, v)`, which store them.
//!
//! `$VALUE` is the type of the result's elements, and `$FAMILY` ends the names of the library's functions for
//! it. The shader keeps its indices in range.
//!
//! Older software drivers allow an invocation's loops 65,535 rounds in all, and others reset the
//! device if one takes long. So no invocation's work may grow with the array.

use super::addressing::{Addressing, reciprocal};
use super::node::Work;
use super::wgsl::{family, pixel_of, value_type, words_of, words_type};
use crate::array::shape::checked_size;
use crate::array::{Array, DType};
use crate::kernel::{Argument, Kernel, Reach};
use crate::{Error, Gpu, Result};

/// Embeds a file of `shaders/array/`.
macro_rules! shader {
    ($path:literal) => {
        $crate::kernel::Wgsl::named(
            concat!("shaders/array/", $path),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/array/", $path)),
        )
    };
}

pub(crate) use shader;

/// The form in which a shader gets and puts elements. [`super::wgsl`] explains the two.
#[derive(Clone, Copy)]
pub(crate) enum Handling {
    /// It does arithmetic, so the device must support the result's type.
    Values,
    /// It works on the bits, which every device can do.
    Words,
}

impl From<&Array> for Argument {
    /// Binds the elements in C order, as one row. A complex number is two channels, and a `bool` a `u8`.
    fn from(array: &Array) -> Self {
        Self::new(array.clone())
    }
}

impl Array {
    /// Gives back the array that was bound to a kernel.
    pub(crate) fn of_argument(argument: &Argument) -> Result<&Self> {
        argument.get().ok_or_else(|| Error::contract("this kernel can take only arrays; bind an array"))
    }
}

impl Kernel {
    /// Sets `params.NAME` to a length or a position, as a `u32`.
    pub(crate) fn size(self, name: &str, value: usize) -> Self {
        self.parameter(name, value as u32)
    }

    /// Sets `params.NAME`, and declares `over_NAME(i)`, which divides an index by it quickly.
    pub(crate) fn divisor(mut self, name: &str, value: usize) -> Self {
        let [multiplier, shift] = reciprocal(value).map(|word| self.parameters.word(word));
        let function =
            format!("fn over_{name}(i: u32) -> u32 {{ return divide_index(i, {multiplier}, {shift}); }}");
        self.size(name, value).map_wgsl(|wgsl| wgsl.with_generated(&function))
    }

    /// Declares `fn NAME(i)`, which gives the place of a view's element `i`.
    pub(in crate::array) fn address(mut self, name: &str, addressing: &Addressing) -> Self {
        let function = addressing.function(name, &mut self.parameters);
        self.map_wgsl(|wgsl| wgsl.with_generated(&function))
    }

    /// Declares `fn NAME()`, which gives the value of the one element of `scalar`.
    pub(in crate::array) fn value(mut self, name: &str, scalar: &Array) -> Result<Self> {
        let dtype = scalar.dtype();
        let words = self.parameters.element(&scalar.read_bytes()?, dtype);
        let function = format!("fn {name}() -> {} {{ return value_{dtype}({words}); }}", value_type(dtype));
        Ok(self.map_wgsl(|wgsl| wgsl.with_generated(&function)))
    }

    /// Gives the lazy array that this kernel makes. Profilers and errors call the kernel by its `label`.
    pub(crate) fn launch(
        self,
        label: &'static str,
        handling: Handling,
        shape: &[usize],
        dtype: DType,
    ) -> Result<Array> {
        if let Handling::Values = handling {
            Gpu::current()?.require(dtype)?;
        }
        let (mut loads, mut layouts, mut inputs) = (String::new(), Vec::new(), Vec::new());
        for binding in self.bindings() {
            let array = Array::of_argument(&binding.argument)?;
            if binding.reach != Some(Reach::Initial) {
                loads += &handling.loads(&binding.name, array.dtype());
            }
            layouts.push(array.dtype().layout());
            inputs.push(array.packed()?);
        }
        let kernel = self.map_wgsl(|wgsl| {
            wgsl.with_module("inputs", loads)
                .with_module("output", handling.stores(dtype))
                .define_optional("VALUE", handling.type_of(dtype))
                .define_optional("FAMILY", family(dtype))
        });
        let call = kernel.into_sizeless_call(layouts, dtype.layout(), checked_size(shape)?)?;
        Array::lazy(Work::Kernel { call, label }, inputs, shape, dtype, false)
    }
}

impl Handling {
    fn type_of(self, dtype: DType) -> &'static str {
        match self {
            Self::Values => value_type(dtype),
            Self::Words => words_type(dtype),
        }
    }

    /// Writes `get_NAME` and `get4_NAME`. Linking drops the one that a shader does not call.
    fn loads(self, name: &str, dtype: DType) -> String {
        let (handled, words) = (self.type_of(dtype), words_of("v", dtype));
        let element = match self {
            Self::Values => format!("value_{dtype}({words})"),
            Self::Words => words,
        };
        format!(
            "fn of_{name}(v: {}) -> {handled} {{ return {element}; }}\n\
             fn get_{name}(i: u32) -> {handled} {{ return of_{name}(load_{name}(i)); }}\n\
             fn get4_{name}(q: u32) -> array<{handled}, 4> {{ let v = load4_{name}(q); \
               return array(of_{name}(v[0]), of_{name}(v[1]), of_{name}(v[2]), of_{name}(v[3])); }}\n",
            dtype.layout().pixel_type()
        )
    }

    /// Writes `put` and `put4`.
    fn stores(self, dtype: DType) -> String {
        let words = match self {
            Self::Values => format!("words_{dtype}(v)"),
            Self::Words => "v".into(),
        };
        format!(
            "fn stored(v: $VALUE) -> {} {{ let words = {words}; return {}; }}\n\
             fn put(i: u32, v: $VALUE) {{ cf_store(i, stored(v)); }}\n\
             fn put4(q: u32, v: array<$VALUE, 4>) {{ \
               cf_store4(q, array(stored(v[0]), stored(v[1]), stored(v[2]), stored(v[3]))); }}\n",
            dtype.layout().pixel_type(),
            pixel_of("words", dtype)
        )
    }
}

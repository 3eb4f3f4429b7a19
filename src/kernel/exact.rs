//! Kernels that compute with numbers of 64 digits, for the types that `f32` cannot hold.

use super::builder::Kernel;
use super::convert::{channel, pixel_type};
use super::dtype::DType;
use super::layout::Layout;
use super::tokens::listed;
use super::wgsl::Wgsl;
use crate::include_wgsl;

/// Up to this size, an `f64` holds every whole number.
const WHOLE_IN_F64: f64 = (1u64 << 53) as f64;

impl DType {
    /// Whether it has real values that `f32` lacks: the integers of 32 and 64 bits, and `F64`.
    pub const fn is_wide(self) -> bool {
        matches!(self, Self::U32 | Self::I32 | Self::U64 | Self::I64 | Self::F64)
    }
}

impl Kernel {
    /// WGSL whose `fn element` computes one channel of one pixel without passing through `f32`, on any device.
    ///
    /// It takes `channel: i32` and then a `Number` of the module `cineflow::number` for each image that is named
    /// in `arguments`, and returns a `Number`. An image of one channel pairs with every channel of the output.
    /// Of any other image `src`, `number_src(i)` gives the first channel of pixel `i`.
    ///
    /// ```
    /// let shifted = "import cineflow::number::{Number, subtract};
    ///     fn element(channel: i32, value: Number) -> Number { return subtract(value, number_offset()); }";
    /// let kernel = cineflow::Kernel::exact(shifted, &["value"]).number("offset", 1e9 + 1.0);
    /// ```
    pub fn exact(wgsl: impl Into<Wgsl>, arguments: &[&str]) -> Self {
        let mut kernel = Self::pixel(wgsl);
        kernel.exact = Some(Exact {
            arguments: arguments.iter().map(|&name| name.into()).collect(),
            numbers: Vec::new(),
        });
        kernel
    }

    /// Gives a kernel of [`Kernel::exact`] the `Number` `number_NAME()`. Changing it compiles nothing.
    ///
    /// Any kernel gets the words of the `f64`, low first, as `params.NAME0` and `params.NAME1`.
    pub fn number(mut self, name: &str, value: f64) -> Self {
        self.exact.iter_mut().for_each(|exact| exact.numbers.push(name.into()));
        self.parameters(name, [value.to_bits() as u32, (value.to_bits() >> 32) as u32])
    }

    /// For a [wide](DType::is_wide) type, a kernel that makes `f32` of the image bound as `value` without losing
    /// the shades between black and white. It comes with the values that those two `ends` become.
    ///
    /// There is none if the ends themselves are too coarse for the type's values.
    pub fn rebased(dtype: DType, ends @ [black, white]: [f64; 2]) -> Option<(Self, [f64; 2])> {
        let are_coarse = dtype.is_integer() && ends.iter().any(|end| end.abs() > WHOLE_IN_F64);
        let width = white - black;
        (dtype.is_wide() && width.is_normal() && !are_coarse).then(|| {
            let order = width.abs().log2().floor();
            let kernel = Self::exact(include_wgsl!("../../shaders/kernel/rebased.wgsl"), &["value"]);
            (kernel.number("black", black).parameter("scale", -order as i32), [0.0, width / order.exp2()])
        })
    }
}

/// What a kernel of [`Kernel::exact`] takes.
#[derive(Clone, Debug)]
pub(super) struct Exact {
    arguments: Vec<String>,
    numbers: Vec<String>,
}

impl Exact {
    /// Adds the `fn pixel` that calls `fn element` for each channel, and the functions that give numbers.
    pub fn complete(&self, wgsl: Wgsl, inputs: &[(&str, Layout)], output: Layout, notes_clips: bool) -> Wgsl {
        let number = |pixel: &str, layout: &Layout, index: usize| {
            let element = channel(pixel, layout.dtype, layout.channels, index.min(layout.channels - 1));
            format!("cf_number_from_{}({element})", layout.dtype.widened())
        };
        let mut text = String::new();
        for name in &self.numbers {
            text += &format!(
                "fn number_{name}() -> cf_number_Number {{ return cf_number_from_f64(vec2(params.{name}0, params.{name}1)); }}\n"
            );
        }
        for (name, layout) in
            inputs.iter().filter(|(name, _)| !self.arguments.iter().any(|taken| taken == name))
        {
            let value = number(&format!("load_{name}(i)"), layout, 0);
            text += &format!("fn number_{name}(i: u32) -> cf_number_Number {{ return {value}; }}\n");
        }
        let held = output.dtype.widened();
        let (bits, counts) = match held {
            DType::F32 => (128, "cf_number_is_finite(n)"),
            DType::F64 => (1024, "cf_number_is_finite(n)"),
            _ => (8 * held.size() - usize::from(held.is_signed_integer()), "true"),
        };
        let check = match notes_clips {
            true => {
                format!("cf_clipped |= {counts} & cf_number_exceeds(n, {bits}, {}); ", held.kind() != 'u')
            }
            false => String::new(),
        };
        let element = if held.size() == 8 { "vec2<u32>".into() } else { pixel_type(held, 1) };
        text += &format!(
            "fn cf_stored(n: cf_number_Number) -> {element} {{ {check}return cf_number_to_{held}(n); }}\n"
        );
        let taken: Vec<_> =
            self.arguments.iter().filter_map(|taken| inputs.iter().find(|(name, _)| name == taken)).collect();
        let parameters = listed(taken.len(), |at| format!("{}: {}", taken[at].0, taken[at].1.pixel_type()));
        let channels = listed(output.channels, |index| {
            let numbers: String =
                taken.iter().map(|(name, layout)| format!(", {}", number(name, layout, index))).collect();
            format!("cf_stored(element({index}{numbers}))")
        });
        text +=
            &format!("fn pixel({parameters}) -> {0} {{ return {0}({channels}); }}\n", output.pixel_type());
        let conversions = ["u32", "i32", "f32", "u64", "i64", "f64"].map(|held| format!("from_{held}"));
        let others = ["Number".into(), "exceeds".into(), "is_finite".into(), format!("to_{held}")];
        let names: Vec<_> =
            conversions.iter().chain(&others).map(|name| format!("{name} as cf_number_{name}")).collect();
        wgsl.with_import(&format!("cineflow::number::{{{}}}", names.join(", "))).with_generated(&text)
    }
}

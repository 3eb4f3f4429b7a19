//! Generates the WGSL that finds a view's elements in their buffer.

use crate::array::view::View;
use crate::kernel::{Parameters, listed};

/// Where a view's elements lie.
pub(crate) struct Addressing {
    /// The length and stride of each axis, with neighbors merged where they can be.
    axes: Vec<(usize, isize)>,
    offset: usize,
}

impl Addressing {
    pub fn new(view: &View) -> Self {
        Self { axes: view.merged_axes(), offset: view.offset }
    }

    /// Writes `fn {name}(i: u32) -> u32`, which says where element `i` in C order is stored.
    pub fn function(&self, name: &str, parameters: &mut Parameters) -> String {
        let mut body = format!("var rest = i; var at = {}; ", parameters.word(self.offset as u32));
        // Negative strides wrap around, and so does the sum.
        for (axis, &(length, stride)) in self.axes.iter().enumerate().rev() {
            let mut position = "rest".to_string();
            if axis > 0 {
                let [multiplier, shift] = reciprocal(length).map(|word| parameters.word(word));
                body += &format!("let outer{axis} = divide_index(rest, {multiplier}, {shift}); ");
                position = format!("(rest - outer{axis} * {})", parameters.word(length as u32));
            }
            if stride != 0 {
                body += &format!("at += {position} * {}; ", parameters.word(stride as u32));
            }
            if axis > 0 {
                body += &format!("rest = outer{axis}; ");
            }
        }
        format!("fn {name}(i: u32) -> u32 {{ {body}return at; }}\n")
    }

    /// The step between elements `4q` to `4q + 3`, if they always lie in one row.
    fn step_in_quads(&self) -> Option<isize> {
        let (length, stride) = self.axes.last().copied().unwrap_or((1, 0));
        (self.axes.len() <= 1 || length.is_multiple_of(4)).then_some(stride)
    }

    /// Whether elements `4q` to `4q + 3` are always four that are stored together.
    pub fn keeps_quads(&self) -> bool {
        self.step_in_quads() == Some(1)
            && self.offset.is_multiple_of(4)
            && self.axes.iter().rev().skip(1).all(|(_, stride)| stride % 4 == 0)
    }

    /// Writes statements that put elements `4q` to `4q + 3` of `source` into the array `name`.
    pub(super) fn load_quad(
        &self,
        name: &str,
        source: &str,
        address: &str,
        parameters: &mut Parameters,
    ) -> String {
        let first = format!("let {name}_at = {address}(q * 4u);");
        match self.step_in_quads() {
            _ if self.keeps_quads() => format!("{first} let {name} = raw4_{source}({name}_at >> 2u);\n"),
            Some(0) => format!(
                "{first} let {name}_one = raw_{source}({name}_at); let {name} = array({});\n",
                listed(4, |_| format!("{name}_one"))
            ),
            Some(step) => {
                let step = parameters.word(step as u32);
                let four = listed(4, |position| format!("raw_{source}({name}_at + {position}u * {step})"));
                format!("{first} let {name} = array({four});\n")
            }
            None => {
                let four = listed(4, |position| format!("raw_{source}({address}(q * 4u + {position}u))"));
                format!("let {name} = array({four});\n")
            }
        }
    }
}

/// The multiplier and shift with which `divide_index` divides by `divisor`, exactly for every
/// index under 2^31. A division by a uniform is many times slower.
pub(super) fn reciprocal(divisor: usize) -> [u32; 2] {
    let shift = divisor.next_power_of_two().trailing_zeros();
    [(1u128 << (31 + shift)).div_ceil(divisor.max(1) as u128) as u32, shift]
}

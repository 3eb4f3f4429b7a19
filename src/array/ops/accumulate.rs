//! The type that sums and products are worked out in.
//!
//! NumPy totals integers in 64 bits. A device without such integers gives its totals in 32, so there they
//! are worked out in two words, and one that does not fit is reported. A total is NumPy's or an error.

use super::reduce::Monoid;
use crate::Result;
use crate::array::lazy::{Formula, Handling};
use crate::array::{Array, DType};

#[derive(Clone, Copy)]
pub(super) enum Total {
    Sum,
    Product,
}

impl Total {
    /// Gives totals of up to `count` elements of `array`. `accumulate` combines the elements that it is
    /// given with the monoid, as a reduction or a scan.
    pub fn of(
        self,
        array: &Array,
        count: usize,
        accumulate: impl FnOnce(&Array, &Monoid) -> Result<Array>,
    ) -> Result<Array> {
        let dtype = array.dtype().for_total()?;
        if !self.may_overflow(array.dtype(), count, dtype) {
            return accumulate(&array.astype(dtype.widened())?, &self.on_values(dtype))?.astype(dtype);
        }
        let widening = match array.dtype().is_signed_integer() {
            true => "bitcast<vec2<u32>>(vec2(a, a >> 31u))",
            false => "vec2(a, 0u)",
        };
        let wide = Formula::on_words(widening).apply(&[array], DType::U64)?;
        let totals = accumulate(&wide, &self.on_two_words())?;
        Formula::on_words(&format!("checked_total_{dtype}(a)")).with_checks().apply(&[&totals], dtype)
    }

    /// Whether `count` elements could make a total that NumPy holds and the type `total` does not.
    fn may_overflow(self, element: DType, count: usize, total: DType) -> bool {
        let Some((lowest, highest)) = total.integer_range().filter(|_| total.size() < 8) else {
            return false;
        };
        let (least, most) = element.integer_range().unwrap_or((0, 1));
        match self {
            Self::Sum => least * (count as i128) < lowest || most * count as i128 > highest,
            Self::Product => count > 1 && most > 1,
        }
    }

    fn on_values(self, dtype: DType) -> Monoid {
        match self {
            Self::Sum => Monoid::sum(),
            Self::Product => Monoid::product(dtype.is_complex()),
        }
    }

    /// The operation on 64-bit integers as two words, low word first. It serves signed ones too.
    fn on_two_words(self) -> Monoid {
        let (combine, identity) = match self {
            Self::Sum => ("vec2(a.x + b.x, a.y + b.y + u32(a.x > ~b.x))", "vec2(0u, 0u)"),
            Self::Product => {
                ("vec2(a.x * b.x, multiply_high(a.x, b.x) + a.x * b.y + a.y * b.x)", "vec2(1u, 0u)")
            }
        };
        Monoid {
            handling: Handling::Words,
            ..Monoid::new(self.on_values(DType::U64).label, combine, identity)
        }
    }
}

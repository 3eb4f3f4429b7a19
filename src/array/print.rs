//! Shows an array's elements.

use std::fmt;

use super::{Array, DType, Number};

/// Larger arrays show only both ends of each long axis.
const MAX_SHOWN_WHOLE: usize = 500;
const EDGE: usize = 3;

/// Computes the array if need be. If that fails, the error takes the place of the elements.
impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Each row is then picked out on the host.
        match self.node.storage().and_then(|storage| storage.read()) {
            Ok(_) if self.size() == 0 => f.write_str("[]"),
            Ok(_) => show(self, 0, self.size() > MAX_SHOWN_WHOLE, f),
            Err(error) => write!(f, "{self:?}: {error}"),
        }
    }
}

fn show(array: &Array, depth: usize, is_cut: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Some(&length) = array.shape().first() else {
        return match (array.number(), array.dtype) {
            // This prints the shortest digits that give the same f32, and not those of the f64 that holds it.
            (Ok(Number::Float(value)), DType::F16 | DType::F32) => fmt::Debug::fmt(&(value as f32), f),
            (Ok(Number::Complex(value)), DType::Complex64) => {
                fmt::Display::fmt(&crate::Complex::new(value.re as f32, value.im as f32), f)
            }
            (Ok(number), _) => fmt::Display::fmt(&number, f),
            (Err(error), _) => fmt::Display::fmt(&error, f),
        };
    };
    let separator = if array.ndim() == 1 { ", ".into() } else { format!(",\n {:depth$}", "") };
    let skipped = if is_cut && length > 2 * EDGE { EDGE..length - EDGE } else { length..length };
    f.write_str("[")?;
    for position in (0..skipped.start).chain(skipped.end..length) {
        if position == skipped.end {
            write!(f, "{separator}…")?;
        }
        f.write_str(if position > 0 { &separator } else { "" })?;
        show(&array.at(0, position), depth + 1, is_cut, f)?;
    }
    f.write_str("]")
}

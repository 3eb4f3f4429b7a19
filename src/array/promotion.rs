//! Which type a result has, by NumPy's rules, and which types a device can compute in.

use super::DType;
use crate::{Error, Gpu, Result};

impl DType {
    /// The smallest type that holds both, as NumPy's `promote_types` gives it.
    #[must_use]
    pub fn promote(self, other: Self) -> Self {
        let (small, large) = if self.size() <= other.size() { (self, other) } else { (other, self) };
        match (self.kind(), other.kind()) {
            ('b', _) => other,
            (_, 'b') => self,
            (one, another) if one == another => large,
            ('c', _) | (_, 'c') => self.real().promote(other.real()).complex(),
            ('f', _) | (_, 'f') => self.float_that_holds().promote(other.float_that_holds()),
            _ if large.is_signed_integer() && large.size() > small.size() => large,
            _ => Self::of_kind('i', 2 * large.size()).unwrap_or(Self::F64),
        }
    }

    fn float_that_holds(self) -> Self {
        if self.is_inexact() { self } else { Self::of_kind('f', 2 * self.size()).unwrap_or(Self::F64) }
    }

    /// The type of `sqrt` and its like: for integers, the smallest float that holds them.
    pub(crate) fn for_float_function(self) -> Result<Self> {
        match self.float_that_holds() {
            Self::F64 if self != Self::F64 => default_float(),
            float => Ok(float),
        }
    }

    /// The type of a quotient or a mean: for integers, the default float.
    pub(crate) fn for_fraction(self) -> Result<Self> {
        if self.is_inexact() { Ok(self) } else { default_float() }
    }

    /// The type of what NumPy always computes in double precision, such as `cov`.
    pub(crate) fn at_least_default_float(self) -> Result<Self> {
        Ok(self.for_fraction()?.promote(default_float()?))
    }

    /// The type of a sum or a product: for integers, one as wide as the default integer.
    pub(crate) fn for_total(self) -> Result<Self> {
        if self.is_inexact() {
            return Ok(self);
        }
        let kind = if self.kind() == 'u' { 'u' } else { 'i' };
        Ok(Self::of_kind(kind, self.size().max(default_integer()?.size())).unwrap_or(self))
    }
}

pub(crate) fn default_float() -> Result<DType> {
    Gpu::current().map(|gpu| gpu.default_float())
}

pub(crate) fn default_integer() -> Result<DType> {
    Gpu::current().map(|gpu| gpu.default_integer())
}

impl Gpu {
    /// Whether arrays of this type can do arithmetic here. All types can be stored and moved.
    pub fn supports(&self, dtype: DType) -> bool {
        match dtype.real() {
            DType::F64 => self.has_f64(),
            DType::I64 | DType::U64 => self.has_int64(),
            _ => true,
        }
    }

    /// The type of floats that nothing else gives a type: `F64` if supported, else `F32`.
    pub fn default_float(&self) -> DType {
        if self.has_f64() { DType::F64 } else { DType::F32 }
    }

    /// The type of indices, counts and integer sums: `I64` if supported, else `I32`.
    pub fn default_integer(&self) -> DType {
        if self.has_int64() { DType::I64 } else { DType::I32 }
    }

    /// Fails with [`Error::Type`] unless the device [supports](Gpu::supports) this type.
    pub fn require(&self, dtype: DType) -> Result<()> {
        if self.supports(dtype) {
            return Ok(());
        }
        let narrower = DType::of_kind(dtype.kind(), dtype.size() / 2).unwrap_or(DType::F32);
        Err(Error::of_type(format!(
            "{} cannot compute in {dtype}; convert the arrays to {narrower} with `astype`, or use another device",
            self.adapter().name()
        )))
    }
}

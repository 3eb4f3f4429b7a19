//! The array library, against NumPy.

mod accuracy;
mod assignment;
mod devices;
mod elementwise;
mod files;
mod large;
mod laziness;
mod linalg;
mod nodes;
mod ordering;
mod own_kernels;
mod random;
mod reductions;
mod schedules;
mod shapes;
mod signals;

pub mod prelude {
    pub use cineflow::array::{self as np, Expression, index, keepdims};
    pub use cineflow::{Array, Complex, DType, Error, Gpu, Result};

    pub use crate::numpy::*;
    pub use crate::support::{assert_mentions, modest_gpu, seeded};

    pub fn dtype(code: &str) -> DType {
        let names = "bool u8 i8 u16 i16 u32 i32 u64 i64 f16 f32 f64 complex64 complex128";
        names.split(' ').nth(ALL.iter().position(|known| *known == code).unwrap()).unwrap().parse().unwrap()
    }
}

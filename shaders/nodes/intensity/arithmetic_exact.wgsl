// The same as `arithmetic.wgsl`, for wide types. The host names the operation, so that only it is compiled.

import cineflow::number::{Number, absolute, add, divide, either, greater, is_zero, lesser, multiply, subtract};

fn element(channel: i32, a: Number, b: Number) -> Number {
    return $RESULT;
}

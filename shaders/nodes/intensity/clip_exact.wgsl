// The same as `clip.wgsl`, for 64-bit types.

import cineflow::number::{Number, either, greater, is_nan, lesser};

fn element(channel: i32, value: Number) -> Number {
    return either(lesser(greater(value, number_min()), number_max()), value, is_nan(value));
}

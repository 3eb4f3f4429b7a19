// The same as `threshold.wgsl`, for 64-bit types.

import cineflow::number::{Number, from_u32, is_less, is_nan};

fn element(channel: i32, value: Number) -> Number {
    return from_u32(u32(!(is_less(value, number_min()) | is_less(number_max(), value) | is_nan(value))));
}

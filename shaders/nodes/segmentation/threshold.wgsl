// The bounds have the image's own type, so 32-bit integers compare exactly.

fn pixel(value: value_exact) -> bool {
    return (value >= params.min) & (value <= params.max) & (params.is_empty == 0u) & !cf_is_nan(f32(value));
}

// The bounds have the image's own type, so they compare exactly. A negative tolerance is none.

fn pixel(value: value_exact) -> bool {
    let seed = load_value(params.seed);
    // Between signed integers this may wrap, and is then right as an unsigned one.
    let apart = max(value, seed) - min(value, seed);
    let distance = select(f32(bitcast<u32>(apart)), abs(f32(value) - f32(seed)), IS_FLOAT);
    let is_near = params.tolerance < 0.0 || (!cf_is_nan(f32(seed)) && (value == seed || distance <= params.tolerance));
    return is_near && value >= params.min && value <= params.max && params.is_empty == 0u && !cf_is_nan(f32(value));
}

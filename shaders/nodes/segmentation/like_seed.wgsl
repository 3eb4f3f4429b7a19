// The bounds have the image's own type, so they compare exactly.

fn pixel(value: value_exact) -> bool {
    let is_near = abs(f32(value) - f32(load_value(params.seed))) <= params.tolerance;
    return is_near && value >= params.min && value <= params.max && params.is_empty == 0u;
}

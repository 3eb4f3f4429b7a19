// A voxel is inside if it lies within the bounds, or with IS_INVERTED if it does not.

fn is_inside(value: volume_exact) -> bool {
    let is_within = (value >= params.min) & (value <= params.max) & (params.is_empty == 0u) & !cf_is_nan(f32(value));
    return is_within != IS_INVERTED;
}

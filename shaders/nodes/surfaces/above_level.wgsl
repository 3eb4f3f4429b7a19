// A voxel is inside if it is above the level, which is the one value of an image.

fn is_inside(value: volume_exact) -> bool {
    return (f32(value) > load_level(0u)) & !cf_is_nan(f32(value));
}

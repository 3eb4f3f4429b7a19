// Any other value finds its entry through a range; NaN takes the first.
// An entry is one word, red in the low byte.

fn pixel(value: f32) -> vec3<u32> {
    let entry = u32(cf_narrow_from_f32((value - params.min) * params.scale, 0.0, 255.0));
    return (vec3(load_table(entry)) >> vec3(0u, 8u, 16u)) & vec3(255u);
}

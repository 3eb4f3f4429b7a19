// Undoes `split_planes.wgsl`. The output has a pixel's values side by side.

fn source(at: vec3<i32>) -> vec3<i32> {
    let x = i32(u32(at.x) / u32(CHANNELS));
    return vec3(x + LEFT, at.y + TOP, (at.x - x * CHANNELS) * SLICES + at.z + FRONT);
}

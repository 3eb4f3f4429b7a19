// Colors one layer's pixels, with their alpha multiplied in. The host defines the placeholder as the color
// of `v`, from 0 to 255, and sets STRIDE so that the result fits in a texture.

fn scaled(value: vec3<f32>) -> vec3<f32> {
    return clamp((value - params.black) * params.scale, vec3(0.0), vec3(255.0));
}

fn mapped(value: f32) -> vec3<f32> {
    let entry = load_table(u32(round(scaled(vec3(value)).x)));
    return vec3<f32>((vec3(entry) >> vec3(0u, 8u, 16u)) & vec3(255u));
}

fn pixel(at: vec3<i32>) -> vec4<f32> {
    let v = sample_image(at * STRIDE);
    return vec4($COLOR_OF_V, 255.0) * params.opacity;
}

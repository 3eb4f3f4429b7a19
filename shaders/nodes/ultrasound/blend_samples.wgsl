// Blends the four samples of `beams` around a place.

fn blended(first: vec3<i32>, share: vec2<f32>) -> output_float {
    let upper = mix(sample_beams(first), sample_beams(first + vec3(1, 0, 0)), share.x);
    return mix(upper, mix(sample_beams(first + vec3(0, 1, 0)), sample_beams(first + vec3(1, 1, 0)), share.x), share.y);
}

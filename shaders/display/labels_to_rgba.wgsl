// Gives each label its own hue, a golden angle from the one before. The background is black.

fn pixel(at: vec3<i32>) -> vec4<f32> {
    let label = sample_frame(vec3(at.xy, i32(frame_depth / 2u)));
    let color = 160.0 + 95.0 * cos(2.39996 * (label - 1.0) + vec3(0.0, -1.6, 2.6));
    return vec4(select(color, vec3(0.0), label == 0.0), 255.0);
}

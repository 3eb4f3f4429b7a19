// Gives each label its own hue, a golden angle from the one before. The background is black.

fn pixel(v: f32) -> vec4<f32> {
    let color = 160.0 + 95.0 * cos(2.39996 * (v - 1.0) + vec3(0.0, -1.6, 2.6));
    return vec4(select(color, vec3(0.0), v == 0.0), 255.0);
}

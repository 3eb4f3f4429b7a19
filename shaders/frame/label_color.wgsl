// Gives each label its own hue, a golden angle from the one before, from 0 to 255.

fn label_color(label: f32) -> vec3<f32> {
    // The angle is kept small, because `cos` is accurate only there.
    let angle = 6.2831853 * fract(0.381966 * (label - 1.0));
    return 160.0 + 95.0 * cos(angle + vec3(0.0, -1.6, 2.6));
}

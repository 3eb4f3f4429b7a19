// The Catmull-Rom spline's weights for four pixels, at `t` past the second, and their slopes.

fn cubic_weights(t: f32) -> vec4<f32> {
    let u = 1.0 - t;
    return vec4(-0.5 * t * u * u, 1.0 + t * t * (1.5 * t - 2.5), 1.0 + u * u * (1.5 * u - 2.5), -0.5 * u * t * t);
}

fn cubic_slopes(t: f32) -> vec4<f32> {
    let u = 1.0 - t;
    return vec4(u * (1.0 - 1.5 * u), t * (4.5 * t - 5.0), u * (5.0 - 4.5 * u), t * (1.5 * t - 1.0));
}

fn pixel(decibels: f32) -> f32 {
    return 255.0 * (clamp(decibels + params.gain, -params.range, 0.0) + params.range) / params.range;
}

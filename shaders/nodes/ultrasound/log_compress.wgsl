// The fifth value of `summary` is the reference, such as the frame's greatest.

fn pixel(value: f32) -> f32 {
    let reference = load_summary(4u);
    return max(params.per_octave * log2(max(value / max(reference, 1e-37), 1e-37)), -300.0);
}

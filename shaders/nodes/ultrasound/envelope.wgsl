// Scaled first, because simulated echoes may be so small that their squares are not.

fn pixel(iq: vec2<f32>) -> f32 {
    let largest = max(max(abs(iq.x), abs(iq.y)), 1e-37);
    return largest * length(iq / largest);
}

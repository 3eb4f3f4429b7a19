// Adds one axis's second derivative to those before.

fn pixel(term: f32, sum: f32) -> f32 {
    return sum + term;
}

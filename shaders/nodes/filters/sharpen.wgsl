// Adds again what the blur took away.

fn pixel(image: f32, blurred: f32) -> f32 {
    return image + params.amount * (image - blurred);
}

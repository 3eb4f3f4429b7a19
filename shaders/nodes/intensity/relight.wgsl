// Moves each color channel as far as the luma has moved, which keeps the chroma.
// The host appends LIT, which is 0 for alpha.

fn pixel(toned: f32, gray: f32, image: image_float) -> output_float {
    return image + (toned - gray) * LIT;
}

// Moves each color channel as far as the luma has moved, which keeps the chroma.
// $LIT is 1 for each color channel, and 0 for alpha.

fn pixel(toned: f32, gray: f32, image: image_float) -> output_float {
    return image + (toned - gray) * $LIT;
}

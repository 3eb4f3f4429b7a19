// Keeps only so many shades of a u8 image.

fn pixel(image: image_float) -> output_float {
    let steps = max(params.levels - 1.0, 1.0);
    return round(image / 255.0 * steps) / steps * 255.0;
}

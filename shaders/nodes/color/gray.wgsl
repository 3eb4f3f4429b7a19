// The luma of ITU-R BT.601, written so that equal channels give exactly their own value.

import cineflow::pixels::rgb;

fn pixel(image: image_float) -> f32 {
    let color = rgb(image);
    return color.g + 0.299 * (color.r - color.g) + 0.114 * (color.b - color.g);
}

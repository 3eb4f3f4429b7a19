// Repeats a gray channel three times, or drops alpha.

import cineflow::pixels::rgb;

fn pixel(image: image_float) -> vec3<f32> {
    return rgb(image);
}

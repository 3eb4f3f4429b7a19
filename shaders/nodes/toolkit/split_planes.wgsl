// Puts each channel into SLICES planes of its own, inside a margin that holds the border.
// `image` has a pixel's values side by side.

import cineflow::border::{filled, folded, is_filled};

fn pixel(at: vec3<i32>) -> output_exact {
    let channel = i32(u32(at.z) / u32(SLICES));
    let place = vec3(at.xy, at.z - channel * SLICES) - vec3(LEFT, TOP, FRONT);
    let inside = folded(place);
    let value = load_image(image_index(vec3(inside.x * SIDE_BY_SIDE + channel, inside.yz)));
    return select(value, filled(), is_filled(place));
}

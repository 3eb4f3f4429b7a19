// One invocation casts the ray of one pixel, and stores its color, which is premultiplied by its alpha.
// A workgroup makes a square of 8 by 8 pixels, and each 8 neighboring invocations 4 by 2, because rays that lie
// close together load the same voxels and end at the same time.
// `depths` has the depth at which each ray ends, or one depth for all.

import package::mode::cast_ray;
import package::ray::ray_of;

const SQUARES_PER_ROW = (output_width + 7u) / 8u;

fn thread(t: u32) {
    let square = t / 64u;
    let corner = 8u * vec2(square % SQUARES_PER_ROW, square / SQUARES_PER_ROW);
    let pixel = corner + vec2((t & 3u) | ((t >> 3u) & 4u), (t >> 2u) & 7u);
    if pixel.x >= output_width || pixel.y >= output_height {
        return;
    }
    let index = pixel.y * output_width + pixel.x;
    let ray = ray_of(pixel, load_depths(min(index, depths_pixels - 1u)));
    store_output(index, output_from_float(255.0 * cast_ray(ray)));
}

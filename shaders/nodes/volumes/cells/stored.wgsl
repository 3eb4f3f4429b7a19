// The densities of a square of two by two voxels in a slice, from the volume itself.

import package::grid::STRIDES;
import package::voxels::density;

fn square(first: u32) -> vec4<f32> {
    return vec4(
        density(load_volume(first)),
        density(load_volume(first + STRIDES.x)),
        density(load_volume(first + STRIDES.y)),
        density(load_volume(first + STRIDES.y + STRIDES.x)),
    );
}

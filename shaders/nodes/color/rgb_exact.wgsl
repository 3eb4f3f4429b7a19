// Copies the values that `rgb.wgsl` picks. Both images have each pixel's values side by side.

fn source(at: vec3<i32>) -> vec3<i32> {
    return vec3(at.x / 3 * CHANNELS + select(0, at.x % 3, CHANNELS >= 3), at.yz);
}

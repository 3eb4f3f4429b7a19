// `elements` has each pixel's values side by side.

fn source(at: vec3<i32>) -> vec3<i32> {
    return vec3(at.x * CHANNELS + INDEX, at.yz);
}

// Mirrors along AXIS.

fn source(at: vec3<i32>) -> vec3<i32> {
    var mirrored = at;
    mirrored[AXIS] = i32(vec3(image_width, image_height, image_depth)[AXIS]) - 1 - at[AXIS];
    return mirrored;
}

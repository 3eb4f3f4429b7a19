// The slice that a window shows of a volume.

fn source(at: vec3<i32>) -> vec3<i32> {
    return vec3(at.xy, i32(volume_depth / 2u));
}

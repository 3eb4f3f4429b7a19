// Copies a box out of an image.

fn source(at: vec3<i32>) -> vec3<i32> {
    return at + vec3<i32>(vec3(params.first0, params.first1, params.first2));
}

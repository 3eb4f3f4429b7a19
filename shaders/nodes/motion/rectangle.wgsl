// Labels the box whose first column and row are the one pixel of `corner`.
fn pixel(at: vec3<i32>) -> bool {
    return all(vec2<u32>(at.xy - load_corner(0u)) < vec2(params.size0, params.size1));
}

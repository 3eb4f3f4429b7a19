// Labels the box whose first column, first row, width and height are in `params`.

fn pixel(at: vec3<i32>) -> bool {
    return all(vec2<u32>(at.xy - vec2(params.box0, params.box1)) < vec2<u32>(vec2(params.box2, params.box3)));
}

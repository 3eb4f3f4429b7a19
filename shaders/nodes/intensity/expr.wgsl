// The host puts the user's text below, having checked that it holds no statement.

fn pixel(value: value_float, at: vec3<i32>) -> output_float {
    let v = value;
    let x = f32(at.x);
    let y = f32(at.y);
    let z = f32(at.z);
    return output_float($EXPRESSION);
}

// atan2 is not defined for the pixels without an echo.

fn pixel(moments: vec4<f32>) -> f32 {
    let largest = max(abs(moments.x), abs(moments.y));
    return select(0.0, params.per_radian * atan2(moments.y / largest, moments.x / largest), largest > 1e-37);
}

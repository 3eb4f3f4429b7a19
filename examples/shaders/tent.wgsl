// The weights of a tent: 1, 2, 3, 2, 1 for a radius of 2, scaled so that they add up to 1.

fn weight(offset: i32, radius: i32) -> f32 {
    let peak = f32(radius + 1);
    return (peak - f32(abs(offset))) / (peak * peak);
}

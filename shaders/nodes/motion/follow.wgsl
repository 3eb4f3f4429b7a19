// The pixel around which the next frame is searched: the last one, moved by the best shift.
fn pixel(last: vec2<i32>) -> vec2<i32> {
    let shift = vec2<i32>(floor(vec2(load_best(0u), load_best(1u)) + 0.5));
    return clamp(last + shift, vec2(params.least0, params.least1), vec2(params.most0, params.most1));
}

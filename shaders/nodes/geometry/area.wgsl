// The mean along AXIS of what a new pixel covers, which is `params.step` old ones.

fn pixel(at: vec3<i32>) -> output_float {
    let start = f32(at[AXIS]) * params.step;
    let end = start + params.step;
    var place = at;
    var sum = output_float();
    var total = 0.0;
    for (var edge = floor(start); edge < end; edge += 1.0) {
        place[AXIS] = cf_whole(edge);
        let share = min(edge + 1.0, end) - max(edge, start);
        sum += share * sample_image(place);
        total += share;
    }
    return sum / total;
}

// Moves the trace one column to the left, and puts the newest on the right.

fn pixel(at: vec3<i32>) -> output_float {
    if at.x + 1 == i32(output_width) {
        return sample_newest(at);
    }
    return sample_before(at + vec3(1, 0, 0));
}

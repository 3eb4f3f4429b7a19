// The greatest density that a sample within each brick can have: that of BRICK + 1 tiles behind each other.
// One invocation makes one brick.

fn thread(brick: u32) {
    let first = output_position(brick) * vec3(1, 1, BRICK);
    var peak = -3e38;
    for /* unrolled */ (var slice = 0; slice <= BRICK; slice++) {
        peak = max(peak, sample_tiles(first + vec3(0, 0, slice)));
    }
    store_output(brick, peak);
}

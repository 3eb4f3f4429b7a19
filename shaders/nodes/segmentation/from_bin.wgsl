// Labels the levels from a bin on.

fn pixel(level: f32) -> bool {
    return level >= load_first(0u);
}

// A summary of some values, and how two join. Deviations are from each part's own mean, so that a
// large mean costs no precision.

const LARGEST = 0x1.fffffep127f;

struct Summary {
    count: f32,
    mean: f32,
    squares: f32,
    least: f32,
    most: f32,
}

fn joined(a: Summary, b: Summary) -> Summary {
    let share = b.count / max(a.count + b.count, 1.0);
    let apart = b.mean - a.mean;
    let squares = a.squares + b.squares + (apart * a.count) * (apart * share);
    return Summary(a.count + b.count, a.mean + apart * share, squares, min(a.least, b.least), max(a.most, b.most));
}

fn store_summary(t: u32, summary: Summary) {
    store4_output(2u * t, summary.count, summary.mean, summary.squares, summary.least);
    store4_output(2u * t + 1u, summary.most, 0.0, 0.0, 0.0);
}

// The softmax over an axis of a few CLASSES, in one pass. One invocation makes one element, and so loads all the
// classes at its place. Its neighbors along that axis load the same, from the cache.

import package::inputs::get_scores;
import package::output::put;

fn thread(t: u32) {
    let first = t - over_inner(t) % u32(CLASSES) * params.inner;
    var scores: array<f32, CLASSES>;
    var peak = get_scores(t);
    let own = peak;
    for /* unrolled */ (var other = 0; other < CLASSES; other++) {
        scores[other] = get_scores(first + u32(other) * params.inner);
        peak = max(peak, scores[other]);
    }
    var total = 0.0;
    for /* unrolled */ (var other = 0; other < CLASSES; other++) {
        total += exp(scores[other] - peak);
    }
    put(t, exp(own - peak) / total);
}

// Labels one place of a model's scores, which have a row for each class. `classes` has the row of each label.
// `Labeling::label` is the same rule on the host.

fn score(label: i32, place: u32) -> f32 {
    return load_scores(load_classes(u32(label)) * scores_width + place);
}

fn pixel(at: vec3<i32>) -> f32 {
    let place = output_index(at);
    var best = score(0, place);
    if LABELS == 1 {
        return select(f32(best > params.threshold), best, IS_DECIDED);
    }
    var label = 0.0;
    for /* unrolled */ (var other = 1; other < LABELS; other++) {
        let candidate = score(other, place);
        let wins = (candidate > params.threshold) & (candidate >= best);
        best = select(best, candidate, wins);
        label = select(label, f32(other), wins);
    }
    return label;
}

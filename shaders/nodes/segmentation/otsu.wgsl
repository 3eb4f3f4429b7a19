// One thread finds the first bin of the bright class. Sums are taken from the mean, so that the
// variance between the classes needs no difference of large numbers.

fn thread(t: u32) {
    var total = 0u;
    var sum = 0.0;
    for (var bin = 0u; bin < 256u; bin++) {
        total += load_counts(bin);
        sum += f32(bin) * f32(load_counts(bin));
    }
    let mean = sum / f32(max(total, 1u));
    var dark = 0u;
    var deviation = 0.0;
    var best = 0.0;
    var first = 257.0;
    for (var bin = 0u; bin < 255u; bin++) {
        dark += load_counts(bin);
        deviation += (f32(bin) - mean) * f32(load_counts(bin));
        let between = deviation / f32(max(dark, 1u)) * deviation / f32(max(total - dark, 1u));
        if dark < total && between > best {
            best = between;
            first = f32(bin + 1u);
        }
    }
    store_output(0u, first);
}

// One thread turns the counts into the share of pixels up to each bin.
// Of whole levels, the darkest is left out, so that it stays black. A flat frame keeps its level.

fn thread(t: u32) {
    var total = 0u;
    var darkest = 0u;
    for (var bin = 0u; bin < 256u; bin++) {
        darkest = select(darkest, load_counts(bin), total == 0u && !IS_CONTINUOUS);
        total += load_counts(bin);
    }
    var sum = 0u;
    for (var bin = 0u; bin < 256u; bin++) {
        sum += load_counts(bin);
        let share = f32(max(sum, darkest) - darkest) / f32(max(total - darkest, 1u));
        store_output(bin, select(share, f32(bin) / 255.0, total == darkest));
    }
}

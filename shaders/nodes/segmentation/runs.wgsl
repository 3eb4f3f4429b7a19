// Starts the forest: a pixel's parent is the first of its run of equal labels, within its row and
// its chunk. The background has none, which is all ones.

fn thread(t: u32) {
    var start = 0u;
    var before = labels_exact();
    for (var q = t * (CHUNK / 4u); q < min((t + 1u) * (CHUNK / 4u), (labels_pixels + 3u) / 4u); q++) {
        let four = load4_labels(q);
        var parents: vec4<u32>;
        for /* unrolled */ (var k = 0; k < 4; k++) {
            let i = 4u * q + u32(k);
            start = select(i, start, four[k] == before && i % labels_width > 0u);
            before = four[k];
            parents[k] = select(start, ~0u, before == labels_exact());
        }
        store4_output(q, parents.x, parents.y, parents.z, parents.w);
    }
}

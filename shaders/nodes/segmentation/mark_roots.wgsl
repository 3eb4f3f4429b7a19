// Sets a bit for each pixel of a chunk that is a root.

fn thread(t: u32) {
    var bits = 0u;
    for (var q = t * (CHUNK / 4u); q < min((t + 1u) * (CHUNK / 4u), (parents_pixels + 3u) / 4u); q++) {
        let four = load4_parents(q);
        for /* unrolled */ (var k = 0; k < 4; k++) {
            let i = 4u * q + u32(k);
            bits |= u32(four[k] == i && i < parents_pixels) << (i % CHUNK);
        }
    }
    store_output(t, bits);
}

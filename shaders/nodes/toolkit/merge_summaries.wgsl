// A thread joins CHUNK summaries.

import cineflow::summary::{LARGEST, Summary, joined, store_summary};

fn thread(t: u32) {
    var whole = Summary(0.0, 0.0, 0.0, LARGEST, -LARGEST);
    for (var part = t * CHUNK; part < min((t + 1u) * CHUNK, parts_height); part++) {
        let v = load4_parts(2u * part);
        whole = joined(whole, Summary(v[0], v[1], v[2], v[3], load4_parts(2u * part + 1u)[0]));
    }
    store_summary(t, whole);
}

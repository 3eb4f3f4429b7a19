// A thread summarizes the finite values among CHUNK pixels of one channel.
// It sums their distances from the first one, which are exact for most integer images.

import cineflow::summary::{LARGEST, Summary, store_summary};

fn thread(t: u32) {
    var count = 0.0;
    var base = 0.0;
    var sum = 0.0;
    var squares = 0.0;
    var least = LARGEST;
    var most = -LARGEST;
    for (var q = t * (CHUNK / 4u); q < min((t + 1u) * (CHUNK / 4u), (image_pixels + 3u) / 4u); q++) {
        let four = load4_image(q);
        for /* unrolled */ (var k = 0; k < 4; k++) {
            let value = image_to_float(four[k]);
            let counts = (bitcast<u32>(value) << 1u) < 0xff000000u && 4u * q + u32(k) < image_pixels;
            base = select(base, value, counts && count == 0.0);
            let distance = select(0.0, value - base, counts);
            count += f32(counts);
            sum += distance;
            squares = fma(distance, distance, squares);
            least = min(least, select(LARGEST, value, counts));
            most = max(most, select(-LARGEST, value, counts));
        }
    }
    let shift = sum / max(count, 1.0);
    store_summary(t, Summary(count, base + shift, max(squares - sum * shift, 0.0), least, most));
}

// A team summarizes the finite values among CHUNK pixels of one channel. Its threads take the quads in turn.
// Each sums the distances from its first value, which are exact for most integer images.

import cineflow::summary::{LARGEST, Summary};
import super::team::member;
import super::team_summary::store_for_team;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    const QUADS = CHUNK / 4u;
    let own = member(id, index);
    var count = 0.0;
    var base = 0.0;
    var sum = 0.0;
    var squares = 0.0;
    var least = LARGEST;
    var most = -LARGEST;
    for (var q = own.job * QUADS + own.lane; q < min((own.job + 1u) * QUADS, (image_pixels + 3u) / 4u); q += TEAM) {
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
    store_for_team(own, base, Summary(count, shift, max(squares - sum * shift, 0.0), least, most));
}

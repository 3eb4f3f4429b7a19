// A team joins CHUNK summaries.

import cineflow::summary::{LARGEST, Summary, joined};
import super::team::member;
import super::team_summary::store_for_team;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let own = member(id, index);
    var whole = Summary(0.0, 0.0, 0.0, LARGEST, -LARGEST);
    for (var part = own.job * CHUNK + own.lane; part < min((own.job + 1u) * CHUNK, parts_height); part += TEAM) {
        let v = load4_parts(2u * part);
        whole = joined(whole, Summary(v[0], v[1], v[2], v[3], load4_parts(2u * part + 1u)[0]));
    }
    store_for_team(own, 0.0, whole);
}

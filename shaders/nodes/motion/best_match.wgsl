// Finds the best of the matches that a workgroup's LANES threads have found. LANES is a power of two.

import super::similarity::is_better;

struct Match {
    shift: vec2<i32>,
    cost: f32,
}

// Any match with a finite cost is better than this.
const NO_MATCH = Match(vec2(0), 0x1.fffffep127f);

var<workgroup> matches: array<Match, LANES>;

// Of two that are as good and as near, the first in rows wins, as it does in one thread's search.
fn better(a: Match, b: Match) -> Match {
    let is_level = a.cost == b.cost && dot(a.shift, a.shift) == dot(b.shift, b.shift);
    let is_first = b.shift.y < a.shift.y || (b.shift.y == a.shift.y && b.shift.x < a.shift.x);
    let wins = is_better(b.cost, b.shift, a.cost, a.shift) || (is_level && is_first);
    return Match(select(a.shift, b.shift, wins), select(a.cost, b.cost, wins));
}

// Every thread must call this, and gets the same answer.
fn best_of_lanes(lane: i32, own: Match) -> Match {
    matches[lane] = own;
    workgroupBarrier();
    for (var apart = LANES / 2; apart > 0; apart >>= 1u) {
        if lane < apart {
            matches[lane] = better(matches[lane], matches[lane + apart]);
        }
        workgroupBarrier();
    }
    return matches[0];
}

// Joins the summaries of a team's threads in a tree, and stores the result as that of its job.

import cineflow::summary::{Summary, joined, store_summary};
import super::team::Member;

// The mean is counted from `base`, so that a large one is rounded only once.
struct Partial {
    base: f32,
    summary: Summary,
}

var<workgroup> partials: array<Partial, TEAM>;

fn both(a: Partial, b: Partial) -> Partial {
    if a.summary.count == 0.0 {
        return b;
    }
    if b.summary.count == 0.0 {
        return a;
    }
    var moved = b.summary;
    moved.mean += b.base - a.base;
    return Partial(a.base, joined(a.summary, moved));
}

fn store_for_team(own: Member, base: f32, summary: Summary) {
    var whole = Partial(base, summary);
    // Each place is written once, so one barrier in a round is enough.
    for (var left = TEAM / 2u; left > 0u; left /= 2u) {
        if own.lane >= left && own.lane < 2u * left {
            partials[own.lane] = whole;
        }
        workgroupBarrier();
        if own.lane < left {
            whole = both(whole, partials[own.lane + left]);
        }
    }
    if own.lane == 0u && own.job < JOBS {
        whole.summary.mean += whole.base;
        store_summary(own.job, whole.summary);
    }
}

// TEAM threads share each of JOBS jobs. On a GPU a team is a whole workgroup; on a software driver it is one
// thread, and the loops with barriers have no rounds.
// The last workgroups may have spare jobs. Their threads must still reach every barrier, and store nothing.

struct Member {
    job: u32,
    // Its place within the team.
    lane: u32,
}

struct Sums {
    // Over the lanes before this one.
    before: vec4<u32>,
    whole: vec4<u32>,
}

var<workgroup> offered: array<vec4<u32>, TEAM>;

fn member(workgroup: vec3<u32>, index: u32) -> Member {
    return Member(((workgroup.y * GROUPS_PER_ROW + workgroup.x) * WORKGROUP + index) / TEAM, index % TEAM);
}

// The first of a member's neighboring items, and their end, if each job has so many.
fn share_of(own: Member, items: u32) -> vec2<u32> {
    return (own.lane + vec2(0u, u32(own.job < JOBS))) * (items / TEAM);
}

fn swapped(value: vec4<u32>, lane: u32, bit: u32) -> vec4<u32> {
    offered[lane] = value;
    workgroupBarrier();
    let other = offered[lane ^ bit];
    workgroupBarrier();
    return other;
}

// Each round joins two blocks of lanes into one of twice the size.
fn team_sums(value: vec4<u32>, lane: u32) -> Sums {
    var sums = Sums(vec4(0u), value);
    for (var bit = 1u; bit < TEAM; bit *= 2u) {
        let other = swapped(sums.whole, lane, bit);
        sums.before += select(vec4(0u), other, (lane & bit) != 0u);
        sums.whole += other;
    }
    return sums;
}

fn team_max(value: u32, lane: u32) -> u32 {
    var most = value;
    for (var bit = 1u; bit < TEAM; bit *= 2u) {
        most = max(most, swapped(vec4(most), lane, bit).x);
    }
    return most;
}

// Shares [outer, units, columns] among teams, as `src/array/ops/teams.rs` lays them out.
// A team takes one part of the middle axis for a block of `params.across` columns, with `params.down`
// invocations for each column. Both are powers of two, and a workgroup holds whole teams.

const INVOCATIONS = 256u;

struct Seat {
    row: u32,
    part: u32,
    column: u32,
    // Which of its column's invocations this is. The next one lies `params.across` further in the workgroup.
    turn: u32,
    // An invocation past the last row or column loads nothing, but must reach the barriers.
    is_live: bool,
}

fn seat_of(workgroup: vec3<u32>, lane: u32) -> Seat {
    let members = params.across * params.down;
    let shift = countTrailingZeros(members);
    let team = (workgroup.y * params.groups_per_row + workgroup.x) * (INVOCATIONS >> shift) + (lane >> shift);
    let band = over_blocks(team);
    let row = over_parts(band);
    let column = (team - band * params.blocks) * params.across + (lane & (params.across - 1u));
    let turn = (lane & (members - 1u)) >> countTrailingZeros(params.across);
    return Seat(row, band - row * params.parts, column, turn, row < params.outer && column < params.inner);
}

// Sorts one tile's tickets in workgroup memory, keeping the order of equal digits. A ticket has a key's
// digit in its high half and the key's place within the tile in its low half.
// Every invocation of the workgroup must call these functions together.

import package::digits::{DIGITS, TILE};

// These hold the tickets, and for a while the counts of `sort_by_four_bits`.
var<workgroup> cells: array<u32, TILE + TILE / 32u>;
var<workgroup> of_lanes: array<u32, DIGITS>;
var<workgroup> of_sixteens: array<u32, 16>;

// A gap after every 32 cells spreads the runs of neighboring invocations over all banks.
fn cell(place: u32) -> u32 { return cells[place + place / 32u]; }
fn set_cell(place: u32, value: u32) { cells[place + place / 32u] = value; }

// The sum of `value` over the invocations before this one, and over all.
fn sums_over_lanes(lane: u32, value: u32) -> vec2<u32> {
    of_lanes[lane] = value;
    workgroupBarrier();
    var sums = vec2(0u);
    for /* unrolled */ (var k = 0; k < 15; k++) {
        sums.x += select(0u, of_lanes[lane / 16u * 16u + u32(k)], u32(k) < lane % 16u);
    }
    if lane % 16u == 15u {
        of_sixteens[lane / 16u] = sums.x + value;
    }
    workgroupBarrier();
    for /* unrolled */ (var k = 0; k < 16; k++) {
        let sum = of_sixteens[k];
        sums += vec2(select(0u, sum, u32(k) < lane / 16u), sum);
    }
    return sums;
}

// An invocation counts the 16 values of these bits among a run of tickets. Running totals of all counts,
// by value and then by invocation, say where each ticket goes. Values `v` and `v + 8` share a word.
fn sort_by_four_bits(lane: u32, shift: u32) {
    var tickets: array<u32, $EACH>;
    var places: array<u32, $EACH>;
    // Each count has four bits here.
    var counts = vec2(0u);
    for /* unrolled */ (var k = 0; k < $EACH; k++) {
        tickets[k] = cell($EACH * lane + u32(k));
        let value = (tickets[k] >> shift) & 15u;
        let bit = 4u * (value % 8u);
        places[k] = (select(counts.x, counts.y, value >= 8u) >> bit) & 15u;
        counts += vec2(u32(value < 8u) << bit, u32(value >= 8u) << bit);
    }
    workgroupBarrier();
    for /* unrolled */ (var k = 0; k < 8; k++) {
        let pair = (counts >> vec2(4u * u32(k))) & vec2(15u);
        set_cell(u32(k) * DIGITS + lane, pair.x | (pair.y << 16u));
    }
    workgroupBarrier();

    var before: array<u32, 8>;
    var sum = 0u;
    for /* unrolled */ (var k = 0; k < 8; k++) {
        before[k] = sum;
        sum += cell(8u * lane + u32(k));
    }
    let sums = sums_over_lanes(lane, sum);
    for /* unrolled */ (var k = 0; k < 8; k++) {
        // The values of the high halves come after all those of the low halves.
        set_cell(8u * lane + u32(k), before[k] + sums.x + (sums.y << 16u));
    }
    workgroupBarrier();

    for /* unrolled */ (var k = 0; k < $EACH; k++) {
        let value = (tickets[k] >> shift) & 15u;
        places[k] += (cell(value % 8u * DIGITS + lane) >> (value / 8u * 16u)) & 0xffffu;
    }
    workgroupBarrier();
    for /* unrolled */ (var k = 0; k < $EACH; k++) {
        set_cell(places[k], tickets[k]);
    }
    workgroupBarrier();
}

fn sort_tickets(lane: u32) {
    workgroupBarrier();
    for (var shift = 16u; shift < 24u; shift += 4u) {
        sort_by_four_bits(lane, shift);
    }
}

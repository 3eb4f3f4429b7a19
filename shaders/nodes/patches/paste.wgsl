// Copies a piece's core into the output, and leaves the rest of that as it is.
// One thread writes RUN pixels of a row, which is 1 or 4. The host gives enough threads for the largest core.
// Runs of 4 are the output's own quads, so that only those at a row's ends need the slower single stores.

import package::slot::{Slot, own_slot, piece_at};

fn paste_one(slot: Slot, at: vec3<i32>) {
    if slot.start.x <= at.x && at.x < slot.end.x {
        store_output(output_index(at), piece_at(slot, at));
    }
}

fn thread(t: u32) {
    let slot = own_slot();
    let row = t / RUNS_PER_ROW;
    let row_start = slot.start + vec3(0, i32(row % ROWS), i32(row / ROWS));
    if any(row_start >= slot.end) {
        return;
    }
    let index = output_index(row_start);
    let run = index / RUN + t % RUNS_PER_ROW;
    let right = vec3(1, 0, 0);
    let at = row_start + right * bitcast<i32>(run * RUN - index);
    if RUN == 1u {
        paste_one(slot, at);
    } else if slot.start.x <= at.x && at.x + 4 <= slot.end.x {
        store4_output(
            run,
            piece_at(slot, at),
            piece_at(slot, at + right),
            piece_at(slot, at + 2 * right),
            piece_at(slot, at + 3 * right),
        );
    } else {
        paste_one(slot, at);
        paste_one(slot, at + right);
        paste_one(slot, at + 2 * right);
        paste_one(slot, at + 3 * right);
    }
}

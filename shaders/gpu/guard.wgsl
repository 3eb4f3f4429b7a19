// The host appends this to a kernel, and puts the kernel's entry point between `cf_is_in_piece` and the checks.
// It also appends `cf_kernel`, a number that stands for the kernel and has 24 bits.

struct cf_Piece {
    // A workgroup runs if its lot is from `first` to `last`.
    first: u32,
    last: u32,
    // The trial loop has a few rounds, but the compiler cannot know how many.
    trial_rounds: u32,
}

struct cf_Status {
    passes: u32,
    // The greatest fault of this submission in the top byte, and its kernel in the others.
    report: atomic<u32>,
    // A bit for each node that has something to tell the user.
    notes: atomic<u32>,
}

@group(1) @binding(0) var<uniform> cf_piece: cf_Piece;
@group(1) @binding(1) var<storage, read_write> cf_status: cf_Status;

// Lots are multiples of irrational shares of 2^32. Any range of them is spread evenly over the grid,
// so the time of one piece foretells that of the next, also where the work is uneven.
fn cf_is_in_piece(workgroup: vec3<u32>) -> bool {
    let lot = workgroup.x * 0x9e3779b9u + workgroup.y * 0x6a09e667u + workgroup.z * 0xbb67ae85u;
    return lot >= cf_piece.first && lot <= cf_piece.last;
}

// Tells the host of a fault, unless it is 0. `src/gpu/fault.rs` lists the numbers.
fn cf_report(fault: u32) {
    if fault != 0u {
        atomicMax(&cf_status.report, (fault << 24u) | cf_kernel);
    }
}

// Looking first keeps a frame full of such pixels from queueing for one word.
fn cf_tell(notes: u32) {
    if notes != 0u && (atomicLoad(&cf_status.notes) & notes) != notes {
        atomicOr(&cf_status.notes, notes);
    }
}

// Older versions of llvmpipe give an invocation 65,535 rounds for all its loops. Once those are spent,
// every loop ends after one round. So if this loop runs in full, all before it did too.
fn cf_check_loops() {
    var rounds = 0u;
    while rounds < cf_piece.trial_rounds {
        rounds++;
    }
    if rounds != cf_piece.trial_rounds {
        cf_report(255u);
    }
}

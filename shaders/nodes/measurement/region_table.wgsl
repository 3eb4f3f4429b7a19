// Adds to the table, which has a row of words for each label. They are the count; the sums of x, y, z, x², xy
// and y², two words each; the inverted least and the greatest x, y and z; and the exits right, down, down right
// and down left.
// A GPU's atomics on one word take turns. So a team gathers the rows of up to SLOTS large regions in workgroup
// memory, and adds each to the table once. A team of one thread gathers nothing.

const GATHERS = TEAM > 1u;
const SLOTS = select(1u, 32u, GATHERS);
const WORDS = output_width;
const FIRST_GREATEST = 13u;
const FIRST_EXIT = 19u;

struct Row {
    start: u32,
    is_gathered: bool,
}

// The label whose row each slot holds.
var<workgroup> owners: array<atomic<u32>, SLOTS>;
var<workgroup> gathered: array<atomic<u32>, SLOTS * WORDS>;

// The whole team calls this first. Of the labels that ask for one slot, the greatest gets it.
fn ask_for_slot(label: u32) {
    if GATHERS {
        if label > atomicLoad(&owners[label % SLOTS]) {
            atomicMax(&owners[label % SLOTS], label);
        }
        workgroupBarrier();
    }
}

fn row_of(label: u32) -> Row {
    let is_gathered = GATHERS && atomicLoad(&owners[label % SLOTS]) == label;
    return Row(select(label, label % SLOTS, is_gathered) * WORDS, is_gathered);
}

// Gives the word as it was before.
fn add_word(row: Row, word: u32, value: u32) -> u32 {
    if row.is_gathered {
        return atomicAdd(&gathered[row.start + word], value);
    }
    return atomicAdd(&cf_output[row.start + word], value);
}

fn add_long(row: Row, word: u32, low: u32, high: u32) {
    let carry = u32(add_word(row, word, low) > ~low);
    if high + carry > 0u {
        add_word(row, word + 1u, high + carry);
    }
}

fn keep_greatest(row: Row, word: u32, value: u32) {
    if row.is_gathered {
        atomicMax(&gathered[row.start + word], value);
    } else {
        atomicMax(&cf_output[row.start + word], value);
    }
}

// The whole team calls this last.
fn add_gathered(lane: u32) {
    if GATHERS {
        workgroupBarrier();
        for (var i = lane; i < SLOTS * WORDS; i += TEAM) {
            let row = Row(atomicLoad(&owners[i / WORDS]) * WORDS, false);
            let word = i % WORDS;
            let value = atomicLoad(&gathered[i]);
            if value == 0u {
                continue;
            }
            if word >= FIRST_GREATEST && word < FIRST_EXIT {
                keep_greatest(row, word, value);
            } else if word < FIRST_GREATEST && word % 2u == 1u {
                // The low word of a sum may carry into the high one.
                add_long(row, word, value, 0u);
            } else {
                add_word(row, word, value);
            }
        }
    }
}

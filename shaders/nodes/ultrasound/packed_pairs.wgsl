// Reads a sample and the next with one load, from what `pack_pairs.wgsl` has made.

const NEXT_ELEMENT = pairs_width;
const NEXT_SAMPLE = u32(GROUP);
// Pair 0 of each frame is zero.
const READS_ZERO_OUTSIDE = true;

fn first_pair(group: u32, transmit: u32) -> u32 {
    return (group * u32(TRANSMITS) + transmit) * pairs_height * pairs_width + NEXT_SAMPLE;
}

fn interpolated(index: u32, frame: u32, share: f32) -> vec2<f32> {
    let pair = load_pairs(index + frame);
    if !IS_IQ {
        let ends = bitcast<vec2<f32>>(pair);
        return vec2(fma(ends.y - ends.x, share, ends.x), 0.0);
    }
    let scale = bitcast<f32>((pair.x << 28u) >> 1u | (pair.y << 28u) >> 5u);
    let before = vec2<f32>(bitcast<vec2<i32>>(vec2(pair.x, pair.x << 14u)));
    let after = vec2<f32>(bitcast<vec2<i32>>(vec2(pair.y, pair.y << 14u)));
    return fma(after - before, vec2(share), before) * scale;
}

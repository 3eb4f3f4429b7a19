// Makes the values in a quad ranks, for filters that pick one of their inputs. A rank is an unsigned
// number of RANK_BITS bits, in the order of the values. NaN lies beyond the infinity of its sign.
// The output has the input's type.

alias Value = u32;

const HALF = 1u << u32(RANK_BITS - 1);

fn to_value(v: image_exact) -> Value {
    let bits = bitcast<u32>(v);
    if IS_FLOAT {
        return bits ^ select(HALF, ~0u, bits >= HALF);
    }
    return bits + select(0u, HALF, IS_SIGNED);
}

fn from_value(rank: Value) -> output_exact {
    if IS_FLOAT {
        return bitcast<output_exact>(rank ^ select(~0u, HALF, rank >= HALF));
    }
    return bitcast<output_exact>(rank - select(0u, HALF, IS_SIGNED));
}

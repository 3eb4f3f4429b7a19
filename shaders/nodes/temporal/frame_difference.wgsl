// The difference is taken in floats, so that unsigned pixels do not wrap.

fn pixel(now: now_float, earlier: earlier_float) -> output_float {
    return select(abs(now - earlier), now - earlier, IS_SIGNED);
}

// WGSL leaves the power of zero or less undefined.

import cineflow::pixels::IS_ALPHA;

fn pixel(value: value_float) -> output_float {
    let level = (value - params.black) / params.range;
    let curved = sign(level) * pow(abs(level), value_float(params.gamma));
    return select(params.black + params.range * select(curved, level, level == value_float()), value, IS_ALPHA);
}

// `summary` holds the count, the mean, the squared deviations, the least and the greatest value.

fn scaled(offset: output_float, spread: f32) -> output_float {
    return offset / select(1.0, spread, spread > 0.0);
}

fn pixel(value: value_float) -> output_float {
    if IS_Z_SCORE {
        return scaled(value - load_summary(1u), sqrt(load_summary(2u) / max(load_summary(0u), 1.0)));
    }
    return params.black + params.range * scaled(value - load_summary(3u), load_summary(4u) - load_summary(3u));
}

// `params.black` and `params.range` are those of the output's type.

fn pixel(value: value_float) -> output_float {
    return params.black + params.range * saturate((value - params.least) / params.window);
}

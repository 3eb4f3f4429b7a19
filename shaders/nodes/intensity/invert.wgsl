// `params.sum` is black plus white, in the type that holds the pixels.

fn pixel(value: value_exact) -> value_exact {
    return select(params.sum - value, value, IS_ALPHA);
}

// The blend is spelled out, because `mix` need not give `b` exactly at a weight of 1.

fn pixel(a: a_float, b: b_float) -> output_float {
    return (1.0 - params.weight) * output_float(a) + params.weight * output_float(b);
}

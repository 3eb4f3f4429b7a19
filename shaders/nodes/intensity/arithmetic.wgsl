// OPERATION counts the variants of `Operation`.

fn pixel(a: a_float, b: b_float) -> output_float {
    let x = output_float(a);
    let y = output_float(b);
    switch OPERATION {
        case 0: { return x + y; }
        case 1: { return x - y; }
        case 2: { return x * y; }
        case 3: { return select(x / y, y, y == output_float()); }
        case 4: { return abs(x - y); }
        case 5: { return min(x, y); }
        default: { return max(x, y); }
    }
}

// Integer arithmetic with NumPy's results, where WGSL's differ.
// The host makes one copy of this file for each of u32, i32, u64 and i64.

fn multiply_$INT(a: $INT, b: $INT) -> $INT { return a * b; }
fn add_product_$INT(sum: $INT, a: $INT, b: $INT) -> $INT { return sum + a * b; }
fn maximum_$INT(a: $INT, b: $INT) -> $INT { return max(a, b); }
fn minimum_$INT(a: $INT, b: $INT) -> $INT { return min(a, b); }
fn sign_$INT(v: $INT) -> $INT { return $INT(u32(v > 0)) - $INT(u32(v < 0)); }

// Dividing by zero gives zero. Drivers differ on `%` of negative numbers, so it is not used.
fn floor_divide_$INT(a: $INT, b: $INT) -> $INT {
    let quotient = a / b;
    let is_rounded_up = (quotient * b != a) & ((a < 0) != (b < 0));
    return select(quotient - $INT(u32(is_rounded_up)), $INT(0), b == 0);
}

fn remainder_$INT(a: $INT, b: $INT) -> $INT { return select(a - floor_divide_$INT(a, b) * b, $INT(0), b == 0); }
fn fmod_$INT(a: $INT, b: $INT) -> $INT { return select(a - a / b * b, $INT(0), b == 0); }

// A negative power is cut toward zero.
fn pow_$INT(base: $INT, exponent: $INT) -> $INT {
    var result = $INT(1);
    var square = base;
    for (var left = select(exponent, exponent & 1, exponent < 0); left != 0; left >>= 1u) {
        result *= select($INT(1), square, (left & 1) != 0);
        square *= square;
    }
    return select(result, $INT(0), (exponent < 0) & (base != 1) & (base + 1 != 0));
}

// WGSL takes the count modulo the width; NumPy shifts everything out.
fn is_shift_$INT(count: $INT) -> bool { return (count >= 0) & (count < $INT(width_$INT)); }
fn shift_left_$INT(a: $INT, count: $INT) -> $INT { return select($INT(0), a << u32(count), is_shift_$INT(count)); }

fn shift_right_$INT(a: $INT, count: $INT) -> $INT {
    return select($INT(0) - $INT(u32(a < 0)), a >> u32(count), is_shift_$INT(count));
}

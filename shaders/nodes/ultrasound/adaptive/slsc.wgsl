// Short-lag spatial coherence, with a thread for each pixel. It correlates each element with the `params.lags` after
// it, over the rows of the kernel. Pairs are taken in tiles of SIDE by SIDE, which share their loads.

import super::as_output::as_output;
import super::channels::{echo, kernel_lines, largest_echo};
import super::echoes::add_dot;
import super::spots::{Spot, spot_of};

// An element with less of the largest echo's energy than this is silent, and correlates with none.
const SILENT = 1e-30f;

fn inverse_norm(energy: f32) -> f32 {
    return select(inverseSqrt(energy), 0.0, energy < SILENT);
}

// What the pairs of the elements from `left` on with those from `right` on add to the result.
fn tile(spot: Spot, scale: f32, left: u32, right: u32) -> f32 {
    var products: array<f32, SIDE * SIDE>;
    var left_energies: array<f32, SIDE>;
    var right_energies: array<f32, SIDE>;
    let lines = kernel_lines(spot);
    for (var line = lines.x; line < lines.y; line++) {
        var lefts: array<vec2<f32>, SIDE>;
        for /* unrolled */ (var a = 0; a < SIDE; a++) {
            lefts[a] = scale * echo(spot, line, left + u32(a));
            left_energies[a] = add_dot(left_energies[a], lefts[a], lefts[a]);
        }
        for /* unrolled */ (var b = 0; b < SIDE; b++) {
            let other = scale * echo(spot, line, right + u32(b));
            right_energies[b] = add_dot(right_energies[b], other, other);
            for /* unrolled */ (var a = 0; a < SIDE; a++) {
                products[a * SIDE + b] = add_dot(products[a * SIDE + b], lefts[a], other);
            }
        }
    }
    var sum = 0.0;
    for /* unrolled */ (var a = 0; a < SIDE; a++) {
        for /* unrolled */ (var b = 0; b < SIDE; b++) {
            let lag = f32(right - left) + f32(b - a);
            let share = select(0.0, 1.0 / max(f32(spot.count) - lag, 1.0), lag >= 1.0 && lag <= f32(params.lags));
            let correlation = products[a * SIDE + b] * inverse_norm(left_energies[a]) * inverse_norm(right_energies[b]);
            sum = fma(share, correlation, sum);
        }
    }
    return sum;
}

fn thread(t: u32) {
    let spot = spot_of(t);
    if !spot.is_inside {
        return;
    }
    let scale = 1.0 / largest_echo(spot, 0u, 1u);
    var sum = 0.0;
    for (var left = 0u; left < spot.count; left += u32(SIDE)) {
        let end = min(spot.count, left + u32(SIDE) + params.lags);
        for (var right = left; right < end; right += u32(SIDE)) {
            sum += tile(spot, scale, left, right);
        }
    }
    // As IQ without a phase, this passes `envelope` unchanged. A negative sum would come out of that as bright.
    // NaN is told by its bits, as a driver may turn a comparison into `max`, which drops it.
    store_output(spot.index, as_output(vec2(select(max(sum, 0.0), sum, cf_is_nan(sum)), 0.0)));
}

// One thread sums RUN neighboring pixels of a row, for a software driver, which is slow to load.
// `delay_and_sum.wgsl` describes the tables. The array is flat.
//
// The host ensures that a run's delays to one element differ by at most TAPS - 2 samples, so TAPS
// loads serve all its pixels. The line through those samples is a slope plus a ramp at each bend.
//
// A thread does this for several views, which share the way back and its phase: GROUP frames and,
// if SIDES is 2, their mirror images about the array's middle.

import super::aperture::window;
import super::as_output::as_output;
import super::complex::add_product;
import super::groups::{first_frame, is_own_frame};
import super::rotation::rotation;
import super::stored_pairs::{SLICE, first_pair, sample};

const COLUMNS = (output_width + u32(SIDES) - 1u) / u32(SIDES);
const RUNS = (COLUMNS + u32(RUN) - 1u) / u32(RUN);

fn on_side(index: u32, count: u32, side: i32) -> u32 {
    return select(index, count - 1u - index, side == 1);
}

fn phase(turns: f32) -> vec2<f32> {
    return select(vec2(1.0, 0.0), rotation(turns), IS_IQ);
}

fn thread(t: u32) {
    // Outer runs have fewer elements. They alternate with inner ones, so the driver's threads get equal work.
    let order = t / output_height % RUNS;
    let column = on_side(order / 2u, RUNS, i32(order % 2u)) * u32(RUN);
    let row = t % output_height * output_width;
    let group = t / (output_height * RUNS);
    // Read once, because software drivers would load them in every round.
    let own = params;

    // Each pixel's x from element 0 and its squared depth, and its first element and the one after its last.
    var seen: array<vec2<f32>, RUN>;
    var apertures: array<vec2<f32>, RUN>;
    var elements = vec2(f32(data_width), 0.0);
    for /* unrolled */ (var p = 0; p < RUN; p++) {
        let site = load_sites(row + min(column + u32(p), COLUMNS - 1u));
        seen[p] = vec2(fma(-site.z, own.shift, site.x), site.y * site.y);
        apertures[p] = vec2(site.z, site.z + site.w);
        elements = select(elements, vec2(min(elements.x, site.z), max(elements.y, site.z + site.w)), site.w > 0.0);
    }

    var totals: array<array<array<vec2<f32>, RUN>, GROUP>, SIDES>;
    for (var transmit = 0u; transmit < u32(TRANSMITS); transmit++) {
        var waves: array<array<vec2<f32>, RUN>, SIDES>;
        var earliest = vec2(3e38);
        for /* unrolled */ (var side = 0; side < SIDES; side++) {
            for /* unrolled */ (var p = 0; p < RUN; p++) {
                let x = on_side(min(column + u32(p), COLUMNS - 1u), output_width, side);
                waves[side][p] = load_waves(transmit * sites_pixels + row + x);
                earliest[side] = min(earliest[side], waves[side][p].x);
            }
        }

        var sums = array<array<array<vec2<f32>, RUN>, GROUP>, SIDES>();
        var index = u32(elements.x);
        for (var element = elements.x; element < elements.y; element += 1.0) {
            var ways: array<f32, RUN>;
            var shortest = 3e38;
            for /* unrolled */ (var p = 0; p < RUN; p++) {
                let across = fma(element, own.shift, seen[p].x);
                ways[p] = sqrt(fma(across, across, seen[p].y));
                shortest = min(shortest, ways[p]);
            }

            // With `s` counted from the first tap, a line is `[0] + [1] * s`, plus `[k + 1] * max(s, k)` for each bend.
            var lines: array<array<array<vec2<f32>, TAPS>, GROUP>, SIDES>;
            let starts = clamp(floor(shortest + earliest), vec2(0.0), vec2(f32(SAMPLES - TAPS)));
            for /* unrolled */ (var side = 0; side < SIDES; side++) {
                let start = bitcast<u32>(starts[side] + 0x1p23f) & 0x7fffffu;
                let first = first_pair(group, transmit) + start * data_width + on_side(index, data_width, side);
                for /* unrolled */ (var frame = 0; frame < GROUP; frame++) {
                    var taps: array<vec2<f32>, TAPS>;
                    for /* unrolled */ (var k = 0; k < TAPS; k++) {
                        taps[k] = sample(first + u32(frame * TRANSMITS) * SLICE + u32(k) * data_width);
                    }
                    lines[side][frame][0] = taps[0];
                    lines[side][frame][1] = taps[1] - taps[0];
                    for /* unrolled */ (var k = 1; k < TAPS - 1; k++) {
                        let bend = (taps[k + 1] - taps[k]) - (taps[k] - taps[k - 1]);
                        lines[side][frame][k + 1] = bend;
                        lines[side][frame][0] = fma(bend, vec2(-f32(k)), lines[side][frame][0]);
                    }
                }
            }

            // All views of one pixel come together, or their shared values would leave the registers.
            for /* unrolled */ (var p = 0; p < RUN; p++) {
                var turn = phase(ways[p] * own.turns_per_sample);
                if IS_TAPERED {
                    turn *= window(element - apertures[p].x, apertures[p].y - apertures[p].x, own.taper);
                }
                turn = select(vec2(0.0), turn, (element >= apertures[p].x) & (element < apertures[p].y));
                for /* unrolled */ (var side = 0; side < SIDES; side++) {
                    let wanted = ways[p] + waves[side][p].x;
                    let is_recorded = IS_ALL_RECORDED || ((wanted >= 0.0) & (wanted < f32(SAMPLES - 1)));
                    let s = wanted - starts[side];
                    for /* unrolled */ (var frame = 0; frame < GROUP; frame++) {
                        var value = fma(lines[side][frame][1], vec2(s), lines[side][frame][0]);
                        for /* unrolled */ (var k = 1; k < TAPS - 1; k++) {
                            value = fma(lines[side][frame][k + 1], vec2(max(s, f32(k))), value);
                        }
                        sums[side][frame][p] = add_product(sums[side][frame][p], value, select(vec2(0.0), turn, is_recorded));
                    }
                }
            }
            index++;
        }

        for /* unrolled */ (var side = 0; side < SIDES; side++) {
            for /* unrolled */ (var p = 0; p < RUN; p++) {
                let turn = waves[side][p].y * phase(fma(waves[side][p].x, own.turns_per_sample, own.first_turn));
                for /* unrolled */ (var frame = 0; frame < GROUP; frame++) {
                    totals[side][frame][p] = add_product(totals[side][frame][p], sums[side][frame][p], turn);
                }
            }
        }
    }

    for /* unrolled */ (var frame = 0; frame < GROUP; frame++) {
        for /* unrolled */ (var side = 0; side < SIDES; side++) {
            for /* unrolled */ (var p = 0; p < RUN; p++) {
                if column + u32(p) < COLUMNS && is_own_frame(group, u32(frame)) {
                    let pixel = row + on_side(column + u32(p), output_width, side);
                    store_output((first_frame(group) + u32(frame)) * sites_pixels + pixel, as_output(totals[side][frame][p]));
                }
            }
        }
    }
}

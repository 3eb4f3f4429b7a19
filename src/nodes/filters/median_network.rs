//! Writes the comparisons that find the medians of four neighboring squares.
//!
//! Sorted runs are joined by Batcher's odd-even merge. Neighbors share their columns and the merges
//! of those, and a comparison that no median depends on is left out.

use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Wire {
    /// This pixel of `tile`.
    Pixel(usize),
    Least(usize, usize),
    Greatest(usize, usize),
}

/// Wires by number, each after those that it is made from.
#[derive(Default)]
struct Network {
    wires: Vec<Wire>,
    numbers: HashMap<Wire, usize>,
}

impl Network {
    fn wire(&mut self, wire: Wire) -> usize {
        *self.numbers.entry(wire).or_insert_with(|| {
            self.wires.push(wire);
            self.wires.len() - 1
        })
    }

    fn ordered(&mut self, a: usize, b: usize) -> [usize; 2] {
        [self.wire(Wire::Least(a, b)), self.wire(Wire::Greatest(a, b))]
    }

    fn merged(&mut self, a: &[usize], b: &[usize]) -> Vec<usize> {
        match (a, b) {
            ([], run) | (run, []) => return run.into(),
            ([a], [b]) => return self.ordered(*a, *b).into(),
            _ => {}
        }
        let [even, odd] = [0, 1].map(|first| {
            let half = |run: &[usize]| run.iter().copied().skip(first).step_by(2).collect::<Vec<_>>();
            self.merged(&half(a), &half(b))
        });
        let pairs = odd.len().min(even.len() - 1);
        let mut run = vec![even[0]];
        (0..pairs).for_each(|pair| run.extend(self.ordered(odd[pair], even[pair + 1])));
        [&run[..], &odd[pairs..], &even[pairs + 1..]].concat()
    }

    /// Merges all these sorted runs into one.
    fn joined(&mut self, runs: &[Vec<usize>]) -> Vec<usize> {
        if let [run] = runs {
            return run.clone();
        }
        let (a, b) = runs.split_at(runs.len().next_power_of_two() / 2);
        let (a, b) = (self.joined(a), self.joined(b));
        self.merged(&a, &b)
    }

    /// The medians' wires. The tile has `size` rows of `size + 3` pixels.
    fn medians(&mut self, size: usize) -> [usize; 4] {
        let column = |x: usize| {
            let pixels: Vec<_> =
                (0..size).map(|y| vec![self.wire(Wire::Pixel(y * (size + 3) + x))]).collect();
            self.joined(&pixels)
        };
        let columns: Vec<_> = (0..size + 3).map(column).collect();
        [0, 1, 2, 3].map(|square| {
            // Squares 0 and 1 differ in one column each, and so do 2 and 3.
            let (first, own) = (square / 2 * 2 + 1, if square % 2 == 0 { square } else { square + size - 1 });
            let common = if size > 1 { self.joined(&columns[first..first + size - 1]) } else { Vec::new() };
            // With one column to come, only the middle of the rest can hold the median.
            let skipped = (size * size / 2).saturating_sub(size);
            let middle = &common[skipped..common.len() - skipped];
            self.merged(middle, &columns[own])[size * size / 2 - skipped]
        })
    }
}

/// Writes the module with `fn medians() -> Quad`, which reads the shader's `tile`.
pub(super) fn wgsl(size: usize) -> String {
    let mut network = Network::default();
    let medians = network.medians(size);
    let mut is_needed = vec![false; network.wires.len()];
    medians.iter().for_each(|&wire| is_needed[wire] = true);
    let mut lines = Vec::new();
    for (number, wire) in network.wires.iter().enumerate().rev() {
        let (function, a, b) = match *wire {
            _ if !is_needed[number] => continue,
            Wire::Pixel(pixel) => {
                lines.push(format!("let w{number} = tile[{pixel}];\n"));
                continue;
            }
            Wire::Least(a, b) => ("min", a, b),
            Wire::Greatest(a, b) => ("max", a, b),
        };
        (is_needed[a], is_needed[b]) = (true, true);
        lines.push(format!("let w{number} = {function}(w{a}, w{b});\n"));
    }
    lines.reverse();
    let [a, b, c, d] = medians;
    let imports = "import cineflow::quads::Quad;\nimport package::tile;";
    format!(
        "{imports}\nfn medians() -> Quad {{\n{}return Quad(w{a}, w{b}, w{c}, w{d});\n}}\n",
        lines.concat()
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]
        #[test]
        fn the_network_finds_what_sorting_finds(radius in 0..5usize, tile in prop::collection::vec(0..40u8, 9 * 12)) {
            let (size, mut network) = (2 * radius + 1, Network::default());
            let medians = network.medians(size);
            let mut values: Vec<u8> = Vec::new();
            for wire in &network.wires {
                values.push(match *wire {
                    Wire::Pixel(pixel) => tile[pixel],
                    Wire::Least(a, b) => values[a].min(values[b]),
                    Wire::Greatest(a, b) => values[a].max(values[b]),
                });
            }
            for (square, wire) in medians.into_iter().enumerate() {
                let mut sorted: Vec<u8> = (0..size * size).map(|i| tile[i / size * (size + 3) + square + i % size]).collect();
                sorted.sort();
                prop_assert_eq!(values[wire], sorted[size * size / 2]);
            }
        }
    }
}

//! Generates the functions that read and write packed pixels. WGSL has no type under 32 bits.

use super::convert::channel;
use super::{Layout, listed};
use crate::array::DType;

/// An element that starts `shift` bits into `word`. `next` is the word after.
fn unpack(dtype: DType, word: &str, next: &str, shift: &str) -> String {
    let bits = 8 * dtype.size();
    match dtype {
        DType::U64 | DType::I64 | DType::F64 => format!("vec2<u32>({word}, {next})"),
        DType::U32 | DType::I32 | DType::F32 => format!("bitcast<{dtype}>({word})"),
        DType::F16 => format!("unpack2x16float({word} >> {shift}).x"),
        DType::I8 | DType::I16 => {
            format!("(bitcast<i32>(({word} >> {shift}) << {0}u) >> {0}u)", 32 - bits)
        }
        DType::U8 | DType::U16 => format!("(({word} >> {shift}) & {}u)", (1u32 << bits) - 1),
    }
}

/// The bits of an element that is within its type's range: one word, or two for 64 bits.
fn pack(dtype: DType, value: &str) -> Vec<String> {
    vec![match dtype {
        DType::U64 | DType::I64 | DType::F64 => {
            return vec![format!("{value}.x"), format!("{value}.y")];
        }
        DType::F16 => format!("pack2x16float(vec2({value}, 0.0))"),
        DType::I8 | DType::I16 => {
            format!("(bitcast<u32>({value}) & {}u)", (1u32 << (8 * dtype.size())) - 1)
        }
        _ => format!("bitcast<u32>({value})"),
    }]
}

fn packed_pixel(layout: &Layout, pixel: &str) -> Vec<String> {
    let Layout { channels, dtype, .. } = *layout;
    (0..channels).flat_map(|index| pack(dtype, &channel(pixel, dtype, channels, index))).collect()
}

/// Declares the buffer `name` with its `{name}_get` and `{name}_get4`.
pub(super) fn reader(name: &str, binding: usize, layout: &Layout) -> String {
    let Layout { channels, dtype, .. } = *layout;
    let (pixel, size, words) = (layout.pixel_type(), dtype.size(), layout.pixel_bytes());
    let one = listed(channels, |index| {
        let byte = format!("(i * {words}u + {}u)", index * size);
        let word = |offset: usize| format!("{name}[({byte} >> 2u) + {offset}u]");
        match size {
            4 => unpack(dtype, &format!("{name}[i * {channels}u + {index}u]"), "", ""),
            _ => unpack(dtype, &word(0), &word(1), &format!("(({byte} & 3u) << 3u)")),
        }
    });
    let loads: String =
        (0..words).map(|word| format!("let w{word} = {name}[q * {words}u + {word}u]; ")).collect();
    let four = listed(4, |position| {
        let elements = listed(channels, |index| {
            let byte = position * words + index * size;
            unpack(
                dtype,
                &format!("w{}", byte / 4),
                &format!("w{}", byte / 4 + 1),
                &format!("{}u", byte % 4 * 8),
            )
        });
        format!("{pixel}({elements})")
    });
    format!(
        "@group(0) @binding({binding}) var<storage, read> {name}: array<u32>;\n\
         fn {name}_get(i: u32) -> {pixel} {{ return {pixel}({one}); }}\n\
         fn {name}_get4(q: u32) -> array<{pixel}, 4> {{ {loads}return array({four}); }}\n"
    )
}

/// The words that hold the four pixels in the array named `quad`.
pub(super) fn words_of(layout: &Layout, quad: &str) -> Vec<String> {
    let size = layout.dtype.size().min(4);
    let parts: Vec<String> =
        (0..4).flat_map(|position| packed_pixel(layout, &format!("{quad}[{position}]"))).collect();
    let word = |parts: &[String]| {
        let shifted: Vec<_> = parts
            .iter()
            .enumerate()
            .map(|(index, part)| format!("({part} << {}u)", 8 * size * index))
            .collect();
        shifted.join(" | ")
    };
    parts.chunks(4 / size).map(word).collect()
}

/// Declares the buffer `cf_output` with `cf_put4` and, if `singly`, `cf_put`.
///
/// Single pixels that do not fill whole words share them with their neighbors, so those are
/// written with atomics, which is several times slower.
pub(super) fn writer(binding: usize, layout: &Layout, singly: bool) -> String {
    let (pixel, words) = (layout.pixel_type(), layout.pixel_bytes());
    let atomic = singly && words % 4 != 0;
    let store = |index: String, value: &String| match atomic {
        true => format!("atomicStore(&cf_output[{index}], {value}); "),
        false => format!("cf_output[{index}] = {value}; "),
    };
    let four: String = words_of(layout, "v")
        .iter()
        .enumerate()
        .map(|(word, value)| store(format!("q * {words}u + {word}u"), value))
        .collect();
    let one: String = if atomic {
        let size = layout.dtype.size();
        let mask = (1u32 << (8 * size)) - 1;
        let replace = |(index, bits): (usize, &String)| {
            format!(
                "{{ let byte = i * {words}u + {}u; let shift = (byte & 3u) << 3u; \
             atomicAnd(&cf_output[byte >> 2u], ~({mask}u << shift)); atomicOr(&cf_output[byte >> 2u], {bits} << shift); }} ",
                index * size
            )
        };
        packed_pixel(layout, "v[0]").iter().enumerate().map(replace).collect()
    } else {
        let whole = words_of(layout, "v");
        whole
            .iter()
            .take(words / 4)
            .enumerate()
            .map(|(word, value)| store(format!("i * {}u + {word}u", words / 4), value))
            .collect()
    };
    let word = if atomic { "atomic<u32>" } else { "u32" };
    format!(
        "@group(0) @binding({binding}) var<storage, read_write> cf_output: array<{word}>;\n\
         fn cf_put(i: u32, pixel: {pixel}) {{ let v = array(pixel); {one}}}\n\
         fn cf_put4(q: u32, v: array<{pixel}, 4>) {{ {four}}}\n"
    )
}

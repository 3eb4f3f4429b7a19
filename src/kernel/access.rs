//! Generates the functions that read and write packed pixels. WGSL has no type under 32 bits.

use super::cell::Cell;
use super::convert::channel;
use super::dtype::DType;
use super::layout::Layout;
use super::tokens::listed;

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
        _ => format!("(({word} >> {shift}) & {}u)", (1u32 << bits) - 1),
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

/// How a kernel loads the pixels of a buffer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Loads {
    Pixels,
    Quads,
    /// The entry point loads so many quads at once with `{name}_fetch`, and `cf_quad` says which one `get4` gives.
    /// Quads that fill no whole 64 bits can then share those loads.
    Runs(usize),
    /// From a uniform buffer of so many bytes.
    Uniform(usize),
}

/// Declares the buffer `name` with its `{name}_get` and `{name}_get4`.
pub(super) fn reader(
    name: &str,
    binding: usize,
    layout: &Layout,
    loads: Loads,
    prefers_longs: bool,
) -> String {
    let Layout { channels, dtype, .. } = *layout;
    let (pixel, size, bytes) = (layout.pixel_type(), dtype.size(), layout.pixel_bytes());
    let from_words = |position: usize| {
        let elements = listed(channels, |index| {
            let byte = position * bytes + index * size;
            unpack(
                dtype,
                &format!("w{}", byte / 4),
                &format!("w{}", byte / 4 + 1),
                &format!("{}u", byte % 4 * 8),
            )
        });
        format!("{pixel}({elements})")
    };
    let whole_words = bytes.is_multiple_of(4).then_some(bytes / 4);
    let cell = match loads {
        Loads::Pixels => Cell::for_runs_of(whole_words.unwrap_or(1), prefers_longs),
        Loads::Quads => Cell::for_runs_of(bytes, prefers_longs),
        Loads::Runs(quads) => Cell::for_runs_of(quads * bytes, prefers_longs),
        Loads::Uniform(_) => Cell::Uniform,
    };
    let mut declarations = match loads {
        Loads::Uniform(all) => format!("var<uniform> {name}: array<{}, {}>;", cell.wgsl(), all.div_ceil(16)),
        _ => format!("var<storage, read> {name}: array<{}>;", cell.wgsl()),
    };
    let four = if let Loads::Runs(quads) = loads {
        let words = quads * bytes;
        declarations += &format!(
            "\nvar<private> {name}_run: array<u32, {words}>;\n\
             fn {name}_fetch(run: u32) {{ {}{name}_run = array({}); }}",
            cell.load(name, "run", words),
            listed(words, |word| format!("w{word}"))
        );
        (0..bytes).map(|word| format!("let w{word} = {name}_run[cf_quad * {bytes}u + {word}u]; ")).collect()
    } else {
        cell.load(name, "q", bytes)
    };
    let one = match whole_words {
        _ if matches!(loads, Loads::Quads | Loads::Runs(_)) => {
            format!("return {name}_get4(i >> 2u)[i & 3u];")
        }
        Some(words) => format!("{}return {};", cell.load(name, "i", words), from_words(0)),
        None => {
            let elements = listed(channels, |index| {
                let byte = format!("(i * {bytes}u + {}u)", index * size);
                unpack(dtype, &cell.at(name, &format!("{byte} >> 2u")), "", &format!("(({byte} & 3u) << 3u)"))
            });
            format!("return {pixel}({elements});")
        }
    };
    format!(
        "@group(0) @binding({binding}) {declarations}\n\
         fn {name}_get(i: u32) -> {pixel} {{ {one} }}\n\
         fn {name}_get4(q: u32) -> array<{pixel}, 4> {{ {four}return array({}); }}\n",
        listed(4, from_words)
    )
}

/// Whether [`regrouped`] can present pixels of one layout as those of another.
pub(super) fn can_regroup(from: &Layout, to: &Layout) -> bool {
    from.dtype == to.dtype && from.dtype.size() < 8 && from.channels.min(to.channels) == 1
}

/// `{name}_get` and `{name}_get4`, which give the elements of `source` with other channels: an
/// array's elements as an image's pixels, or the reverse.
pub(super) fn regrouped(name: &str, source: &str, from: &Layout, to: &Layout) -> String {
    let (pixel, channels) = (to.pixel_type(), from.channels.max(to.channels));
    let (one, loads, four) = if from.channels == 1 {
        let element = |index: usize| format!("v{}[{}]", index / 4, index % 4);
        (
            listed(channels, |index| format!("{source}_get(i * {channels}u + {index}u)")),
            (0..channels)
                .map(|quad| format!("let v{quad} = {source}_get4(q * {channels}u + {quad}u); "))
                .collect(),
            listed(4, |at| format!("{pixel}({})", listed(channels, |index| element(at * channels + index)))),
        )
    } else {
        // Four elements lie within two pixels.
        let element = |at: usize| {
            let channel = format!("(skipped + {at}u) % {channels}u");
            format!("select(v0[{channel}], v1[{channel}], skipped + {at}u >= {channels}u)")
        };
        (
            format!("{source}_get(i / {channels}u)[i % {channels}u]"),
            format!(
                "let first = q * 4u / {channels}u; let skipped = q * 4u % {channels}u; \
                 let v0 = {source}_get(first); let v1 = {source}_get(first + 1u); "
            ),
            listed(4, element),
        )
    };
    format!(
        "fn {name}_get(i: u32) -> {pixel} {{ return {pixel}({one}); }}\n\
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

/// How an entry point writes its output.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stores {
    Quads,
    Pixels,
    /// It also updates the words of `cf_output` itself.
    Atomics,
}

/// Declares the buffer `cf_output` with `cf_put` and `cf_put4`. On a software driver, `cf_touch`
/// brings an eight-byte pixel into the cache; its result means nothing.
///
/// Single pixels that do not fill whole words share them with their neighbors, so those are
/// written with atomics, which is several times slower.
pub(super) fn writer(binding: usize, layout: &Layout, stores: Stores, prefers_longs: bool) -> String {
    let (pixel, bytes) = (layout.pixel_type(), layout.pixel_bytes());
    let is_atomic = stores == Stores::Atomics || (stores == Stores::Pixels && bytes % 4 != 0);
    let cell = Cell::for_runs_of(if stores == Stores::Quads { bytes } else { bytes / 4 }, prefers_longs);
    let store = |run: &str, words: &[String]| match is_atomic {
        true => (words.iter().enumerate())
            .map(|(word, value)| {
                format!("atomicStore(&cf_output[{run} * {}u + {word}u], {value}); ", words.len())
            })
            .collect(),
        false => cell.store("cf_output", run, words),
    };
    let quad = words_of(layout, "v");
    let one: String = if stores == Stores::Quads {
        String::new()
    } else if bytes % 4 == 0 {
        store("i", &quad[..bytes / 4])
    } else {
        let size = layout.dtype.size();
        let mask = (1u32 << (8 * size)) - 1;
        let replace = |(index, bits): (usize, &String)| {
            format!(
                "{{ let byte = i * {bytes}u + {}u; let shift = (byte & 3u) << 3u; \
             atomicAnd(&cf_output[byte >> 2u], ~({mask}u << shift)); atomicOr(&cf_output[byte >> 2u], {bits} << shift); }} ",
                index * size
            )
        };
        packed_pixel(layout, "v[0]").iter().enumerate().map(replace).collect()
    };
    format!(
        "@group(0) @binding({binding}) var<storage, read_write> cf_output: array<{}>;\n\
         fn cf_put(i: u32, pixel: {pixel}) {{ let v = array(pixel); {one}}}\n\
         fn cf_put4(q: u32, v: array<{pixel}, 4>) {{ {}}}\n\
         fn cf_touch(i: u32) -> u32 {{ return {}; }}\n",
        if is_atomic { "atomic<u32>".into() } else { cell.wgsl() },
        store("q", &quad),
        if cell == Cell::Long && bytes == 8 && !is_atomic { "u32(cf_output[i])" } else { "0u" }
    )
}

/// Declares `cf_load`, which reads a pixel of the buffer that [`writer`] has declared, if pixels fill whole words.
pub(super) fn output_loader(layout: &Layout, stores: Stores, prefers_longs: bool) -> String {
    let (pixel, size, words) = (layout.pixel_type(), layout.dtype.size(), layout.pixel_bytes() / 4);
    if !layout.pixel_bytes().is_multiple_of(4) {
        return String::new();
    }
    let loads = match stores {
        Stores::Atomics => (0..words)
            .map(|word| format!("let w{word} = atomicLoad(&cf_output[i * {words}u + {word}u]); "))
            .collect(),
        _ => Cell::for_runs_of(words, prefers_longs).load("cf_output", "i", words),
    };
    let elements = listed(layout.channels, |index| {
        let (word, shift) = (index * size / 4, index * size % 4 * 8);
        unpack(layout.dtype, &format!("w{word}"), &format!("w{}", word + 1), &format!("{shift}u"))
    });
    format!("fn cf_load(i: u32) -> {pixel} {{ {loads}return {pixel}({elements}); }}\n")
}

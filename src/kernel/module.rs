//! Writes the WGSL module of one group of steps.

use std::sync::LazyLock;

use naga::valid::Capabilities;

use super::access::{self, Loads, Stores};
use super::cell::Cell;
use super::fusion::{Group, Operand, Read, Step};
use super::grid::grid;
use super::layout::Layout;
use super::loads::{self, Need};
use super::piece::Piece;
use super::shader::Reach;
use super::tuning::{HEADER_WORDS, Run, Tuning};
use super::value::value;
use super::wgsl::Listing;
use super::{interface, tokens};
use crate::Error;
use crate::cache::Cache;
use crate::gpu::Code;

const MAX_CACHED_MODULES: usize = 1024;

/// Where a member's input is, within its group.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Buffer(usize),
    Member(usize),
    Unbound,
}

/// The piece and sources of each member, which decide a module's text.
pub(super) type Wiring = Vec<(usize, Vec<Source>)>;

/// The text of a module whose bindings are the parameters (unless they are immediates), the output, and then the group's reads.
///
/// Array code asks for the same module again and again, and writing it takes longer than running it.
pub(super) fn cached(steps: &[Step], group: &Group, last: usize, tuning: &Tuning) -> Code {
    type Modules = Cache<(Wiring, Tuning), Code, MAX_CACHED_MODULES>;
    static CACHE: LazyLock<Modules> = LazyLock::new(Cache::default);
    let key = (wiring(steps, group), tuning.clone());
    if let Some(text) = CACHE.get(&key) {
        return text;
    }
    let text = Code::new(&write(steps, group, &key.0, last, tuning).text);
    CACHE.keep(key, text)
}

/// What naga finds wrong with a group's module, at the file and line that the code came from.
///
/// Generated pieces are not checked one by one, so this explains a module that failed to compile.
pub(super) fn mistake(steps: &[Step], group: &Group, last: usize, tuning: &Tuning) -> Option<Error> {
    let Written { text, starts } = write(steps, group, &wiring(steps, group), last, tuning);
    let listings = group.members.iter().map(|&member| &steps[member].piece().listing);
    Listing::composed(&text, starts.into_iter().zip(listings)).check("", Capabilities::all()).err()
}

fn wiring(steps: &[Step], group: &Group) -> Wiring {
    let source = |(read, reach): (Read, Reach)| {
        let buffer = group.reads.iter().position(|other| *other == read).map(Source::Buffer);
        let member =
            group.members.iter().position(|&member| Operand::Step(member) == read.0).map(Source::Member);
        buffer.or(member).filter(|_| reach != Reach::Initial).unwrap_or(Source::Unbound)
    };
    let members = group.members.iter().map(|&member| &steps[member]);
    members.map(|step| (step.piece().id, step.reads().map(source).collect())).collect()
}

/// A group's module.
struct Written {
    text: String,
    /// The byte at which each member's own lines start.
    starts: Vec<usize>,
}

fn write(steps: &[Step], group: &Group, wiring: &Wiring, last: usize, tuning: &Tuning) -> Written {
    let Tuning { run, workgroup_size, prefers_longs, has_immediates, ref uniform_reads } = *tuning;
    let piece_of = |member: usize| steps[group.members[member]].piece();
    let mut wgsl = String::from(interface::LIBRARY);
    let (mut parameters, mut starts) = (String::new(), Vec::new());
    for (member, (_, sources)) in wiring.iter().enumerate() {
        let (piece, name) = (piece_of(member), format!("cf_step{member}"));
        let mut prefixes = Vec::new();
        for (source, (_, wanted)) in sources.iter().zip(&piece.shader.inputs) {
            prefixes.push(match *source {
                Source::Buffer(read) => format!("cf_buffer{read}"),
                Source::Member(producer) if piece_of(producer).shader.output.channels != wanted.channels => {
                    let (made, prefix) = (&piece_of(producer).shader.output, format!("cf_step{producer}"));
                    wgsl += &access::regrouped(&format!("{prefix}_regrouped"), &prefix, made, wanted);
                    prefix + "_regrouped"
                }
                Source::Member(producer) => format!("cf_step{producer}"),
                Source::Unbound => String::new(),
            });
        }
        let text = [
            piece.listing.text(),
            &interface::generate(&piece.shader, &prefixes),
            &value(piece, group.members[member] != last),
        ]
        .concat();
        let declared = tokens::declared(&text);
        let renamed = tokens::renamed(&text, |word| match word {
            "params" => Some(format!("cf_params.{name}")),
            "cf_get" | "cf_get4" => Some(format!("{name}{}", &word[2..])),
            _ => declared.contains(word).then(|| format!("{name}_own_{word}")),
        });
        starts.push(wgsl.len());
        wgsl += &tokens::without_array_aliases(&renamed);
        if !piece.shader.parameters.is_empty() {
            parameters += &format!("@align(16) {name}: {name}_own_Params, ");
        }
    }
    let space = if has_immediates { "var<immediate>" } else { "@group(0) @binding(0) var<uniform>" };
    wgsl += &format!(
        "struct cf_Params {{ zero: u32, runs: u32, runs_per_row: u32, unused: u32, {parameters}}}\n\
         {space} cf_params: cf_Params;\n"
    );
    let entry = group.members.iter().position(|&member| Some(member) == group.entry);
    let stores = entry.map_or(if run == Run::Pixel { Stores::Pixels } else { Stores::Quads }, |entry| {
        stores_of(piece_of(entry))
    });
    let needs = loads::needs(wiring, group.reads.len(), piece_of, stores != Stores::Quads);
    let mut fetches = String::new();
    for (read, (_, layout)) in group.reads.iter().enumerate() {
        let name = format!("cf_buffer{read}");
        let may_share_loads = prefers_longs && entry.is_none() && layout.pixel_bytes() % 2 == 1;
        let loads = match (uniform_reads[read], needs[read], run) {
            (Some(bytes), ..) => Loads::Uniform(bytes),
            (_, Need::Pixels, _) => Loads::Pixels,
            (_, Need::OwnQuad, Run::Quads(quads @ 2..)) if may_share_loads => {
                fetches += &format!("{name}_fetch(run);\n");
                Loads::Runs(quads)
            }
            _ => Loads::Quads,
        };
        wgsl += &access::reader(&name, read + 2, layout, loads, prefers_longs);
    }
    let (result, output) = (format!("cf_step{}", wiring.len() - 1), steps[last].piece().shader.output);
    wgsl += &match (entry, run) {
        (Some(entry), _) => {
            let loader = piece_of(entry)
                .mentions("cf_load")
                .then(|| access::output_loader(&output, stores, prefers_longs));
            access::writer(1, &output, stores, prefers_longs)
                + &loader.unwrap_or_default()
                + &routed_stores(piece_of(entry), &format!("cf_step{entry}"), &result)
        }
        (None, Run::Pixel) => {
            access::writer(1, &output, stores, prefers_longs)
                + &entry_point(&format!("cf_put(run, {result}_get(run));"), workgroup_size)
        }
        (None, Run::Quads(quads)) => storing_runs(&fetches, &result, &output, quads, tuning),
    };
    Written { text: wgsl, starts }
}

fn stores_of(entry: &Piece) -> Stores {
    if entry.mentions("cf_output") {
        Stores::Atomics
    } else if ["store_output", "cf_store", "cf_load"].into_iter().any(|word| entry.mentions(word)) {
        Stores::Pixels
    } else {
        Stores::Quads
    }
}

/// The invocations of the entry point that the composer writes.
fn runs(last: &Step, tuning: &Tuning) -> usize {
    last.call.pixels.div_ceil(tuning.run.pixels())
}

pub(super) fn workgroups(steps: &[Step], group: &Group, last: usize, tuning: &Tuning) -> [u32; 3] {
    match group.entry {
        Some(entry) => steps[entry].call.workgroups,
        None => grid(runs(&steps[last], tuning).div_ceil(tuning.workgroup_size)),
    }
}

/// The parameters of a group, laid out as [`write`] declares it.
pub(super) fn parameter_words(steps: &[Step], group: &Group, last: usize, tuning: &Tuning) -> Vec<u32> {
    let runs_per_row = workgroups(steps, group, last, tuning)[0].wrapping_mul(tuning.workgroup_size as u32);
    let header: [u32; HEADER_WORDS] = [0, runs(&steps[last], tuning) as u32, runs_per_row, 0];
    let mut words = header.to_vec();
    for &member in &group.members {
        words.extend(steps[member].call.values.iter().map(|value| value.bits));
        words.resize(words.len().next_multiple_of(4), 0);
    }
    words
}

/// Routes an entry point's stores through the steps that follow it.
fn routed_stores(entry: &Piece, name: &str, result: &str) -> String {
    let pixel = entry.shader.output.pixel_type();
    format!(
        "fn cf_store(i: u32, v: {pixel}) {{ {name}_own_cf_held = v; cf_put(i, {result}_get(i)); }}\n\
         fn cf_store4(q: u32, v: array<{pixel}, 4>) {{ {name}_own_cf_held4 = v; cf_put4(q, {result}_get4(q)); }}\n"
    )
}

/// The output's buffer, and an entry point whose invocations each own whole words of it. They start with
/// the statements of `fetches`.
fn storing_runs(fetches: &str, result: &str, output: &Layout, quads: usize, tuning: &Tuning) -> String {
    let gets: String = (0..quads)
        .map(|quad| format!("cf_quad = {quad}u; let v{quad} = {result}_get4(run * {quads}u + {quad}u);\n"))
        .collect();
    let words: Vec<String> =
        (0..quads).flat_map(|quad| access::words_of(output, &format!("v{quad}"))).collect();
    let cell = Cell::for_runs_of(words.len(), tuning.prefers_longs);
    format!(
        "@group(0) @binding(1) var<storage, read_write> cf_output: array<{}>;\nvar<private> cf_quad: u32;\n",
        cell.wgsl()
    ) + &entry_point(
        &format!("{fetches}{gets}{}", cell.store("cf_output", "run", &words)),
        tuning.workgroup_size,
    )
}

/// An entry point that runs the statements of `body` for each `run`.
fn entry_point(body: &str, workgroup_size: usize) -> String {
    format!(
        "@compute @workgroup_size({workgroup_size})\n\
         fn cf_main(@builtin(global_invocation_id) id: vec3<u32>) {{\n\
         let run = id.y * cf_params.runs_per_row + id.x;\nif run >= cf_params.runs {{ return; }}\n{body}}}\n"
    )
}

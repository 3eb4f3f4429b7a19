//! Writes the WGSL module of one group of steps.

use super::convert::{self, pixel_type};
use super::fusion::Group;
use super::piece::Argument;
use super::{Form, Layout, Operand, Piece, Step, access, interface, listed, tokens};
use crate::array::DType;

/// Larger workgroups were no faster in the `lut-1080` benchmark.
const WORKGROUP_SIZE: usize = 64;
const MAX_WORKGROUPS_PER_AXIS: usize = 65_535;

/// A module whose bindings are the parameters, the output, and then the group's reads.
pub(super) struct Module {
    pub wgsl: String,
    pub workgroups: [u32; 3],
}

pub(super) fn write(steps: &[Step], group: &Group, last: usize) -> Module {
    let prefix = |operand: &Operand| match (group.reads.iter().position(|read| read == operand), operand) {
        (Some(read), _) => format!("cf_buffer{read}"),
        (None, Operand::Step(step) | Operand::Given(step)) => step_prefix(group, *step),
    };
    let mut wgsl = String::from(interface::LIBRARY);
    let mut parameters = String::new();
    for &member in &group.members {
        let Step { piece, inputs, .. } = &steps[member];
        let name = step_prefix(group, member);
        let sources: Vec<String> = inputs.iter().map(prefix).collect();
        let text = [
            &*piece.shader.wgsl.text,
            "\n",
            &interface::generate(&piece.shader, &sources),
            &value(piece, member != last),
        ]
        .concat();
        let declared = tokens::declared(&text);
        wgsl += &tokens::renamed(&text, |word| match word {
            "params" => Some(format!("cf_params.{name}")),
            "cf_get" | "cf_get4" => Some(format!("{name}{}", &word[2..])),
            _ => declared.contains(word).then(|| format!("{name}_own_{word}")),
        });
        parameters += &format!("@align(16) {name}: {name}_own_Params, ");
    }
    wgsl += &format!(
        "struct cf_Params {{ zero: u32, {parameters}}}\n@group(0) @binding(0) var<uniform> cf_params: cf_Params;\n"
    );
    for (read, operand) in group.reads.iter().enumerate() {
        let layouts = group
            .members
            .iter()
            .flat_map(|&member| steps[member].inputs.iter().zip(&steps[member].piece.shader.inputs));
        if let Some((_, (_, layout))) = layouts.into_iter().find(|(input, _)| *input == operand) {
            wgsl += &access::reader(&prefix(operand), read + 2, layout);
        }
    }
    let (result, output) = (step_prefix(group, last), steps[last].piece.shader.output);
    let (ending, workgroups) = match group.entry.map(|entry| (entry, steps[entry].piece.shader.form)) {
        Some((entry, Form::Compute(workgroups))) => {
            (stores(&steps[entry].piece, &step_prefix(group, entry), &result, &output), workgroups)
        }
        _ => {
            let has_loop = |&member: &usize| {
                ["for", "while", "loop"].iter().any(|word| steps[member].piece.mentions(word))
            };
            entry_point(&result, &output, !group.members.iter().any(has_loop))
        }
    };
    Module { wgsl: wgsl + &ending, workgroups }
}

/// Numbered within the group, so that equal groups give equal text and share a pipeline.
fn step_prefix(group: &Group, step: usize) -> String {
    format!("cf_step{}", group.members.iter().position(|&member| member == step).unwrap_or_default())
}

/// The uniform buffer of a group, laid out as [`write`] declares it.
pub(super) fn parameter_words(steps: &[Step], members: &[usize]) -> Vec<u32> {
    let mut words = vec![0; 4];
    for &member in members {
        words.extend(steps[member].values.iter().map(|value| value.bits));
        words.resize((words.len() + 1).next_multiple_of(4), 0);
    }
    words
}

/// A piece's `cf_get` and `cf_get4`.
fn value(piece: &Piece, is_passed_on: bool) -> String {
    let shader = &piece.shader;
    let Layout { channels, dtype, .. } = shader.output;
    // The compiler may regroup float arithmetic across pieces, which would make a fused result
    // differ from a stored one. It cannot see through a zero that it only learns at run time.
    let sealed = match is_passed_on && dtype == DType::F32 {
        true => format!(
            "bitcast<output_float>(bitcast<{0}>(v) ^ {0}(cf_params.zero))",
            pixel_type(DType::U32, channels)
        ),
        false => "v".into(),
    };
    let quad = format!("array<{}, 4>", shader.output.pixel_type());
    let seal = format!("fn cf_seal(v: output_exact) -> output_exact {{ return {sealed}; }}\n");
    let (taken, body): (Vec<usize>, String) = match shader.form {
        Form::Compute(_) => {
            return seal
                + &format!(
                    "var<private> cf_held: output_exact; var<private> cf_held4: {quad};\n\
                 fn cf_get(i: u32) -> output_exact {{ return cf_seal(cf_held); }}\n\
                 fn cf_get4(q: u32) -> {quad} {{ return {quad}({}); }}\n",
                    listed(4, |position| format!("cf_seal(cf_held4[{position}])"))
                );
        }
        Form::Convert => (
            vec![0],
            format!("return cf_seal({});", convert::pixel("in0", channels, shader.inputs[0].1.dtype, dtype)),
        ),
        Form::Remap => {
            let (name, input) = &shader.inputs[0];
            let converted = convert::pixel("v", channels, input.dtype, dtype);
            (
                vec![],
                format!(
                    "let v = load_{name}({name}_index(source(output_position(i)))); return cf_seal({converted});"
                ),
            )
        }
        Form::Pixel => call_pixel(piece),
    };
    let each = |render: &dyn Fn(usize, &str) -> String| -> String {
        taken.iter().map(|&input| render(input, &shader.inputs[input].0)).collect()
    };
    let parameters = each(&|input, name| format!(", in{input}: {name}_exact"));
    let loads = each(&|_, name| format!(", load_{name}(i)"));
    let quads = each(&|input, name| format!("let in{input} = load4_{name}(q); "));
    let four = listed(4, |position| {
        format!("cf_apply(q * 4u + {position}u{})", each(&|input, _| format!(", in{input}[{position}]")))
    });
    seal + &format!(
        "fn cf_apply(i: u32{parameters}) -> output_exact {{ {body} }}\n\
         fn cf_get(i: u32) -> output_exact {{ return cf_apply(i{loads}); }}\n\
         fn cf_get4(q: u32) -> {quad} {{ {quads}return {quad}({four}); }}\n"
    )
}

/// The inputs that `fn pixel` takes, and the statements that call it.
fn call_pixel(piece: &Piece) -> (Vec<usize>, String) {
    let Layout { channels, dtype, .. } = piece.shader.output;
    let mut taken = Vec::new();
    let arguments = listed(piece.arguments.len(), |argument| match piece.arguments[argument] {
        Argument::Position => "output_position(i)".into(),
        Argument::Input(input, wanted) => {
            taken.push(input);
            let layout = piece.shader.inputs[input].1;
            convert::pixel(&format!("in{input}"), layout.channels, layout.dtype, wanted)
        }
    });
    let result = piece.result.unwrap_or(DType::U32);
    let converted = convert::pixel("v", channels, result, dtype);
    (
        taken,
        format!("let v = {}(pixel({arguments})); return cf_seal({converted});", pixel_type(result, channels)),
    )
}

/// Routes an entry point's stores through the steps that follow it.
fn stores(entry: &Piece, name: &str, result: &str, output: &Layout) -> String {
    let pixel = entry.shader.output.pixel_type();
    access::writer(1, output, entry.mentions("store_output"))
        + &format!(
            "fn cf_store(i: u32, v: {pixel}) {{ {name}_own_cf_held = v; cf_put(i, {result}_get(i)); }}\n\
             fn cf_store4(q: u32, v: array<{pixel}, 4>) {{ {name}_own_cf_held4 = v; cf_put4(q, {result}_get4(q)); }}\n"
        )
}

/// An entry point whose invocations each own whole words, and the workgroups that it needs.
///
/// Light work takes as many pixels as fill whole 16-byte stores. Work with loops takes four,
/// because each pixel's code is inlined.
fn entry_point(result: &str, output: &Layout, is_light: bool) -> (String, [u32; 3]) {
    let words_per_quad = output.pixel_bytes();
    let quads = if is_light { [1, 4, 2, 4][words_per_quad % 4] } else { 1 };
    let width = if (quads * words_per_quad).is_multiple_of(4) { 4 } else { 1 };
    let word_type = pixel_type(DType::U32, width);
    let runs = output.pixels().div_ceil(4 * quads);
    let workgroups = runs.div_ceil(WORKGROUP_SIZE);
    let rows = workgroups.div_ceil(MAX_WORKGROUPS_PER_AXIS);
    let columns = workgroups.div_ceil(rows);
    let mut body: String =
        (0..quads).map(|quad| format!("let v{quad} = {result}_get4(run * {quads}u + {quad}u);\n")).collect();
    let words: Vec<String> =
        (0..quads).flat_map(|quad| access::words_of(output, &format!("v{quad}"))).collect();
    for (store, words_stored) in words.chunks(width).enumerate() {
        body += &format!(
            "cf_output[run * {}u + {store}u] = {word_type}({});\n",
            words.len() / width,
            words_stored.join(", ")
        );
    }
    let wgsl = format!(
        "@group(0) @binding(1) var<storage, read_write> cf_output: array<{word_type}>;\n\
         @compute @workgroup_size({WORKGROUP_SIZE})\n\
         fn cf_main(@builtin(global_invocation_id) id: vec3<u32>) {{\n\
         let run = id.y * {}u + id.x;\nif run >= {runs}u {{ return; }}\n{body}}}\n",
        columns * WORKGROUP_SIZE
    );
    (wgsl, [columns as u32, rows as u32, 1])
}

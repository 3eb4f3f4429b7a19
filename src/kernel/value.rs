//! Writes the functions through which other pieces get one piece's pixels.

use super::convert::{self, pixel_type};
use super::dtype::DType;
use super::layout::Layout;
use super::piece::Piece;
use super::shader::Form;
use super::signature::Argument;
use super::tokens::listed;

/// A piece's `cf_get` and `cf_get4`.
pub(super) fn value(piece: &Piece, is_passed_on: bool) -> String {
    let shader = &piece.shader;
    let Layout { channels, dtype, .. } = shader.output;
    let exact = shader.output.pixel_type();
    // The compiler may regroup float arithmetic across pieces, which would make a fused result
    // differ from a stored one. It cannot see through a zero that it only learns at run time.
    let sealed = match is_passed_on && dtype == DType::F32 {
        true => format!(
            "bitcast<{exact}>(bitcast<{0}>(v) ^ {0}(cf_params.zero))",
            pixel_type(DType::U32, channels)
        ),
        false => "v".into(),
    };
    let quad = format!("array<{exact}, 4>");
    let seal = format!("fn cf_seal(v: {exact}) -> {exact} {{ return {sealed}; }}\n");
    let (taken, body): (Vec<usize>, String) = match shader.form {
        Form::Elements => return String::new(),
        Form::Compute => {
            return seal
                + &format!(
                    "var<private> cf_held: {exact}; var<private> cf_held4: {quad};\n\
                 fn cf_get(i: u32) -> {exact} {{ return cf_seal(cf_held); }}\n\
                 fn cf_get4(q: u32) -> {quad} {{ return {quad}({}); }}\n",
                    listed(4, |position| format!("cf_seal(cf_held4[{position}])"))
                );
        }
        Form::Convert => (vec![0], returned(piece, "in0", shader.inputs[0].1.dtype)),
        Form::Remap => {
            let (name, input) = &shader.inputs[0];
            let load = format!("let v = load_{name}({name}_index(source(output_position(i)))); ");
            (vec![], load + &returned(piece, "v", input.dtype))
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
    let note = if body.contains("cf_note |=") { "var<private> cf_note: u32;\n" } else { "" };
    seal + &format!(
        "{note}fn cf_apply(i: u32{parameters}) -> {exact} {{ {body} }}\n\
         fn cf_get(i: u32) -> {exact} {{ return cf_apply(i{loads}); }}\n\
         fn cf_get4(q: u32) -> {quad} {{ {quads}return {quad}({four}); }}\n"
    )
}

/// The statements that return the pixel named `name` in the output's type, and note if it was clipped.
fn returned(piece: &Piece, name: &str, from: DType) -> String {
    let Layout { channels, dtype, .. } = piece.shader.output;
    let result = format!("return cf_seal({});", convert::pixel(name, channels, from, dtype));
    let Some(note) = piece.shader.note else { return result };
    let is_clipped = |index| convert::is_clipped(&convert::channel(name, from, channels, index), from, dtype);
    let own = piece.mentions("cf_clipped").then(|| "cf_clipped".into());
    let conditions: Vec<String> = (0..channels).filter_map(is_clipped).chain(own).collect();
    if conditions.is_empty() {
        return result;
    }
    // What lies past the last pixel may be anything.
    format!("cf_note |= select(0u, {note}u, (i < output_pixels) & ({})); {result}", conditions.join(" | "))
}

/// The inputs that `fn pixel` takes, and the statements that call it.
fn call_pixel(piece: &Piece) -> (Vec<usize>, String) {
    let channels = piece.shader.output.channels;
    let mut taken = Vec::new();
    let arguments =
        listed(piece.signature.arguments.len(), |argument| match piece.signature.arguments[argument] {
            Argument::Position => "output_position(i)".into(),
            Argument::Input(input, wanted) => {
                taken.push(input);
                let layout = piece.shader.inputs[input].1;
                convert::pixel(&format!("in{input}"), layout.channels, layout.dtype, wanted)
            }
        });
    let result = piece.signature.result.unwrap_or(DType::U32);
    let returned = returned(piece, "v", result);
    let call = match result.size() {
        8 => format!("pixel({arguments})"),
        _ => format!("{}(pixel({arguments}))", pixel_type(result, channels)),
    };
    // A loop might never end on what lies past the last pixel.
    let guard = if piece.has_loop() { "if i >= output_pixels { return output_exact(); } " } else { "" };
    (taken, format!("{guard}let v = {call}; {returned}"))
}

//! Generates the names that a piece's own text may use. `docs/kernels.md` lists them.

use super::convert::{self, pixel_type};
use super::dtype::DType;
use super::layout::Layout;
use super::shader::{Form, Shader};
use super::tokens::listed;

/// Conversions that generated code calls.
pub(crate) const LIBRARY: &str = include_str!("../../shaders/array/convert.wgsl");

/// The constants, types and conversions that every image has.
fn describe(name: &str, layout: &Layout) -> String {
    let Layout { extent: [width, height, depth], channels, dtype } = *layout;
    let (exact, float) = (layout.pixel_type(), pixel_type(DType::F32, channels));
    let to_float = convert::pixel("v", channels, dtype, DType::F32);
    let from_float = convert::pixel("v", channels, DType::F32, dtype);
    // A number from the host comes in both precisions, so that narrow types need not convert the longer.
    let fill = match dtype.is_wide() {
        true => convert::converted("words", DType::F64, dtype),
        false => convert::converted("single", DType::F32, dtype),
    };
    let filled = listed(channels, |_| "v".into());
    let z = if depth > 1 { format!("i / {}u", width * height) } else { "0u".into() };
    let y = if depth > 1 { format!("(i / {width}u) % {height}u") } else { format!("i / {width}u") };
    format!(
        "const {name}_width = {width}u; const {name}_height = {height}u; const {name}_depth = {depth}u;\n\
         const {name}_pixels = {}u; alias {name}_exact = {exact}; alias {name}_float = {float};\n\
         fn {name}_to_float(v: {exact}) -> {float} {{ return {to_float}; }}\n\
         fn {name}_from_float(v: {float}) -> {exact} {{ return {from_float}; }}\n\
         fn cf_{name}_filled(single: f32, words: vec2<u32>) -> {exact} {{ let v = {fill}; return {exact}({filled}); }}\n\
         fn {name}_position(i: u32) -> vec3<i32> {{ return vec3<i32>(vec3(i % {width}u, {y}, {z})); }}\n\
         fn {name}_index(at: vec3<i32>) -> u32 {{ \
           let p = vec3<u32>(clamp(at, vec3(0), vec3({width}, {height}, {depth}) - 1)); \
           return (p.z * {height}u + p.y) * {width}u + p.x; }}\n",
        layout.pixels()
    )
}

/// All that a generated piece gets, so that its code does not depend on sizes.
fn plain_loads(shader: &Shader, sources: &[String]) -> String {
    let inputs = shader.inputs.iter().zip(sources).filter(|(_, source)| !source.is_empty());
    let loads = inputs.map(|((name, layout), source)| {
        let exact = layout.pixel_type();
        format!(
            "fn load_{name}(i: u32) -> {exact} {{ return {source}_get(i); }}\n\
             fn load4_{name}(q: u32) -> array<{exact}, 4> {{ return {source}_get4(q); }}\n"
        )
    });
    loads.collect()
}

/// The interface of `shader`. `sources[k]` is the prefix of input `k`'s `get` functions.
/// The caller supplies `params` and, for a compute entry point, `cf_store` and `cf_store4`.
pub(super) fn generate(shader: &Shader, sources: &[String]) -> String {
    let members: String =
        shader.parameters.iter().map(|(name, dtype)| format!("{name}: {dtype}, ")).collect();
    // WGSL has no empty struct.
    let mut text =
        format!("struct Params {{ {} }}\n", if members.is_empty() { "cf_none: u32" } else { &members });
    for (name, value) in &shader.constants {
        text += &format!("const {name} = {};\n", value.literal());
    }
    if shader.is_generated() {
        return text + &plain_loads(shader, sources);
    }
    text += &describe("output", &shader.output);
    if shader.is_unzeroed {
        // Pipelines are told apart by their code, so it must differ from that of a zeroed kernel.
        text += "const cf_is_unzeroed = true;\n";
    }
    if shader.note.is_some() {
        text += "var<private> cf_clipped: bool;\n";
    }
    for ((name, layout), source) in shader.inputs.iter().zip(sources).filter(|(_, source)| !source.is_empty())
    {
        text += &describe(name, layout);
        // naga takes an array of an alias for another type, so arrays spell their element out.
        let exact = layout.pixel_type();
        text += &format!(
            "fn load_{name}(i: u32) -> {name}_exact {{ return {source}_get(i); }}\n\
             fn load4_{name}(q: u32) -> array<{exact}, 4> {{ return {source}_get4(q); }}\n\
             fn sample_{name}(at: vec3<i32>) -> {name}_float {{ return {name}_to_float(load_{name}({name}_index(at))); }}\n"
        );
    }
    if shader.form == Form::Compute {
        let Layout { channels, dtype, .. } = shader.output;
        let held = match dtype {
            _ if dtype.size() >= 4 => dtype,
            DType::F16 => DType::F32,
            _ if dtype.is_signed_integer() => DType::I32,
            _ => DType::U32,
        };
        text += &format!(
            "fn cf_fit(v: output_exact) -> output_exact {{ return {}; }}\n\
             fn store_output(i: u32, v: output_exact) {{ if i < output_pixels {{ cf_store(i, cf_fit(v)); }} }}\n\
             fn store4_output(q: u32, a: output_exact, b: output_exact, c: output_exact, d: output_exact) {{ if q < (output_pixels + 3u) / 4u {{ \
               cf_store4(q, array<{}, 4>(cf_fit(a), cf_fit(b), cf_fit(c), cf_fit(d))); }} }}\n",
            convert::pixel("v", channels, held, dtype),
            shader.output.pixel_type()
        );
    }
    text
}

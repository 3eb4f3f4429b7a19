//! Checks an author's shader on its own, before it is fused, and reads what it takes and returns.

use naga::valid::Capabilities;
use naga::{ArraySize, Module, ScalarKind, TypeInner};

use super::dtype::DType;
use super::layout::Layout;
use super::shader::{Form, Reach, Shader};
use super::wgsl::Listing;
use super::{access, interface, tokens};
use crate::{Error, Result};

/// What a shader's `fn pixel` takes and returns. It is empty for every other form of shader.
#[derive(Default)]
pub(super) struct Signature {
    pub arguments: Vec<Argument>,
    /// The element type that it returns; `None` for `bool`.
    pub result: Option<DType>,
}

/// One parameter of `fn pixel`.
#[derive(Clone, Copy)]
pub(super) enum Argument {
    Position,
    /// The pixel of this input, as this element type.
    Input(usize, DType),
}

/// Checks the `listing` of an author's `shader`.
pub(super) fn checked(shader: &Shader, listing: &Listing) -> Result<Signature> {
    check_names(shader)?;
    read_form(shader, listing, &parse(shader, listing)?)
}

/// Checks that the text defines what its form needs.
fn read_form(shader: &Shader, listing: &Listing, module: &Module) -> Result<Signature> {
    let fail = |problem: &str| Err(shader.wgsl.error(None, problem));
    let function = |name: &str| {
        module
            .functions
            .iter()
            .map(|(_, function)| function)
            .find(|function| function.name.as_deref() == Some(name))
    };
    let is_compute = shader.form == Form::Compute;
    if module.entry_points.len() != usize::from(is_compute) {
        return fail("`Kernel::compute` takes exactly one `@compute` function, and other kernels take none");
    }
    if listing.mentions("binding")
        && module.global_variables.iter().filter(|(_, variable)| variable.binding.is_some()).count()
            > shader.inputs.len()
    {
        return fail(
            "it declares its own binding; remove that, bind the array by name and read it with `load_NAME(i)`",
        );
    }
    match (shader.form, function("pixel"), function("source")) {
        (Form::Pixel, Some(pixel), _) => read_pixel(shader, listing, module, pixel),
        (Form::Pixel, None, _) => fail("it has no `fn pixel`; add one that returns the output pixel"),
        (Form::Remap | Form::Convert, ..) if !matches!(shader.inputs.as_slice(), [(_, input)] if input.channels == shader.output.channels) => {
            fail("this kernel copies pixels; bind one image, with the output's channels")
        }
        (Form::Remap, _, source) => {
            let is_position = |ty| shape(module, ty) == Some((ScalarKind::Sint, 3));
            let fits = source.is_some_and(|source| {
                matches!(source.arguments.as_slice(), [at] if is_position(at.ty))
                    && source.result.as_ref().is_some_and(|result| is_position(result.ty))
            });
            let needed = "it needs `fn source(at: vec3<i32>) -> vec3<i32>`";
            if fits { Ok(Signature::default()) } else { Err(listing.error_in("source", needed)) }
        }
        (Form::Convert | Form::Compute | Form::Elements, ..) => Ok(Signature::default()),
    }
}

/// Matches the parameters and the result of `fn pixel` with the bound images and the output.
fn read_pixel(
    shader: &Shader,
    listing: &Listing,
    module: &Module,
    pixel: &naga::Function,
) -> Result<Signature> {
    let mut arguments = Vec::new();
    let fail = |problem: String| listing.error_in("pixel", problem);
    for argument in &pixel.arguments {
        let name = argument.name.as_deref().unwrap_or_default();
        let found = shape(module, argument.ty);
        let Some(input) = shader.inputs.iter().position(|(bound, _)| bound == name) else {
            if name == "at" && found == Some((ScalarKind::Sint, 3)) {
                arguments.push(Argument::Position);
                continue;
            }
            return Err(fail(format!(
                "nothing is bound to `{name}` of `fn pixel`; bind an image by that name, or take the position as `at: vec3<i32>`"
            )));
        };
        let layout = shader.inputs[input].1;
        if layout.extent != shader.output.extent {
            let (found, needed) = (layout.extent, shader.output.extent);
            return Err(fail(format!(
                "`{name}` has the size {found:?} but the output has {needed:?}; resize it, or read it with `sample_{name}`"
            )));
        }
        let dtype = found.filter(|found| found.1 == layout.channels).and_then(|found| dtype_of(found.0));
        let dtype = dtype.or(is_word_pairs(module, argument.ty, &layout).then_some(layout.dtype));
        let dtype = dtype.ok_or_else(|| fail(format!("`{name}` has {} channel(s) of {}; give it a type of as many f32, u32 or i32, such as `{name}_float`", layout.channels, layout.dtype)))?;
        arguments.push(Argument::Input(input, dtype));
    }
    if pixel.result.as_ref().is_some_and(|result| is_word_pairs(module, result.ty, &shader.output)) {
        return Ok(Signature { arguments, result: Some(shader.output.dtype) });
    }
    let channels = shader.output.channels;
    let result =
        pixel.result.as_ref().and_then(|result| shape(module, result.ty)).filter(|found| found.1 == channels);
    let (kind, _) = result.ok_or_else(|| fail(format!("the output has {channels} channel(s); make `fn pixel` return as many numbers, such as `output_float`")))?;
    Ok(Signature { arguments, result: dtype_of(kind) })
}

/// The scalar kind and length of a 32-bit scalar or vector type.
fn shape(module: &Module, ty: naga::Handle<naga::Type>) -> Option<(ScalarKind, usize)> {
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) => Some((scalar.kind, 1)),
        TypeInner::Vector { scalar, size } => Some((scalar.kind, size as usize)),
        _ => None,
    }
}

/// Whether this is the exact type of a 64-bit pixel of `layout`.
fn is_word_pairs(module: &Module, ty: naga::Handle<naga::Type>, layout: &Layout) -> bool {
    matches!(module.types[ty].inner, TypeInner::Array { base, size: ArraySize::Constant(length), .. }
        if layout.dtype.size() == 8
            && length.get() as usize == layout.channels
            && shape(module, base) == Some((ScalarKind::Uint, 2)))
}

fn dtype_of(kind: ScalarKind) -> Option<DType> {
    match kind {
        ScalarKind::Float => Some(DType::F32),
        ScalarKind::Sint => Some(DType::I32),
        ScalarKind::Uint => Some(DType::U32),
        _ => None,
    }
}

/// Names are pasted into generated code, so they must be names and nothing more.
fn check_names(shader: &Shader) -> Result<()> {
    let inputs = shader.inputs.iter().map(|(name, _)| name);
    let numbers =
        shader.constants.iter().map(|(name, _)| name).chain(shader.parameters.iter().map(|(name, _)| name));

    match inputs
        .chain(numbers)
        .find(|name| !tokens::is_name(name) || *name == "output" || name.starts_with("cf_"))
    {
        Some(name) => Err(Error::contract(format!(
            "`{name}` cannot name a kernel's argument; use letters, digits and `_`, and avoid `output` and `cf_…`"
        ))),
        None => Ok(()),
    }
}

/// Has naga check the text, with stand-ins for all that the composer will generate around it.
fn parse(shader: &Shader, listing: &Listing) -> Result<Module> {
    let sources: Vec<String> = (0..shader.inputs.len()).map(|input| format!("cf_buffer{input}")).collect();
    let mut text = format!(
        "{}{}var<private> params: Params;\n",
        interface::generate(shader, &sources),
        interface::LIBRARY
    );
    text += &format!(
        "fn cf_store(i: u32, v: {0}) {{}}\nfn cf_store4(q: u32, v: array<{0}, 4>) {{}}\n",
        shader.output.pixel_type()
    );
    if shader.pinned.iter().any(|(_, reach)| *reach == Reach::Initial) {
        text += "@group(1) @binding(0) var<storage, read_write> cf_output: array<atomic<u32>>;\n";
        text += &access::output_loader(&shader.output, access::Stores::Atomics, false);
    }
    for (binding, (source, (_, layout))) in sources.iter().zip(&shader.inputs).enumerate() {
        text += &access::reader(source, binding, layout, access::Loads::Pixels, false);
    }
    listing.check(&text, Capabilities::empty()).map(|(module, _)| module)
}

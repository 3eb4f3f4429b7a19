//! Checks a shader on its own, so that errors give the author's line, and learns what it needs.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use naga::valid::Capabilities;
use naga::{Module, ScalarKind, TypeInner};

use super::DType;
use super::{Form, Listing, Reach, Shader, access, interface, tokens};
use crate::cache::Cache;
use crate::{Error, Result};

const MAX_CACHED_PIECES: usize = 1024;

/// A shader that is known to be valid.
pub(crate) struct Piece {
    /// No other piece has it.
    pub(super) id: usize,
    pub(super) shader: Shader,
    listing: Listing,
    /// The shader as plain WGSL, with the library functions that generated text calls.
    pub(super) code: String,
    pub(super) reach: Vec<Reach>,
    /// The parameters of `fn pixel`.
    pub(super) arguments: Vec<Argument>,
    /// The element type that `fn pixel` returns; `None` for `bool`.
    pub(super) result: Option<DType>,
    words: HashSet<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Argument {
    Position,
    /// The pixel of this input, as this element type.
    Input(usize, DType),
}

impl Piece {
    pub fn checked(shader: Shader) -> Result<Arc<Self>> {
        static CACHE: LazyLock<Cache<Shader, Arc<Piece>, MAX_CACHED_PIECES>> = LazyLock::new(Cache::default);
        if let Some(piece) = CACHE.get(&shader) {
            return Ok(piece);
        }
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let listing = shader.wgsl.link_anew()?;
        let code = if shader.is_generated() { super::linked(listing.text()) } else { listing.text().into() };
        let mut piece = Self {
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            words: tokens::words(&code).map(String::from).collect(),
            shader: shader.clone(),
            listing,
            code,
            reach: shader.reach.clone().unwrap_or_default(),
            arguments: Vec::new(),
            result: None,
        };
        if !shader.is_generated() {
            check_names(&shader)?;
            piece.read_form(&parse(&shader, &piece.listing)?)?;
            piece.reach = (0..shader.inputs.len()).map(|input| piece.reach_of(input)).collect();
        }
        let piece = Arc::new(piece);
        Ok(CACHE.keep(shader, piece))
    }

    pub(super) fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub(super) fn has_loop(&self) -> bool {
        ["for", "while", "loop"].iter().any(|word| self.mentions(word))
    }

    /// Whether an author's code loops for each pixel, perhaps for long. Generated code keeps its loops short.
    pub(super) fn loops_for_each_pixel(&self) -> bool {
        self.has_loop() && !self.shader.is_generated() && self.shader.form != Form::Compute
    }

    /// Whether the text calls the function `{how}_{input's name}`.
    pub(super) fn calls(&self, how: &str, input: usize) -> bool {
        self.mentions(&format!("{how}_{}", self.shader.inputs[input].0))
    }

    fn reach_of(&self, input: usize) -> Reach {
        let is_argument =
            |argument: &Argument| matches!(argument, Argument::Input(taken, _) if *taken == input);
        if let Some((_, reach)) = self.shader.pinned.iter().find(|(pinned, _)| *pinned == input) {
            *reach
        } else if ["load", "load4", "sample"].iter().any(|how| self.calls(how, input)) {
            Reach::Many
        } else if self.shader.form == Form::Convert || self.arguments.iter().any(is_argument) {
            Reach::Same
        } else {
            Reach::Once
        }
    }

    fn read_form(&mut self, module: &Module) -> Result<()> {
        let shader = &self.shader;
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
            return fail(
                "`Kernel::compute` takes exactly one `@compute` function, and other kernels take none",
            );
        }
        if self.mentions("binding")
            && self.mentions("group")
            && module.global_variables.iter().filter(|(_, variable)| variable.binding.is_some()).count()
                > shader.inputs.len()
        {
            return fail(
                "it declares its own binding; remove that, bind the array by name and read it with `load_NAME(i)`",
            );
        }
        match (shader.form, function("pixel"), function("source")) {
            (Form::Pixel, Some(pixel), _) => self.read_signature(module, pixel),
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
                if fits { Ok(()) } else { fail("it needs `fn source(at: vec3<i32>) -> vec3<i32>`") }
            }
            (Form::Convert | Form::Compute | Form::Elements, ..) => Ok(()),
        }
    }

    fn read_signature(&mut self, module: &Module, pixel: &naga::Function) -> Result<()> {
        let shader = &self.shader;
        let fail = |problem: String| self.listing.error_in("pixel", problem);
        for argument in &pixel.arguments {
            let name = argument.name.as_deref().unwrap_or_default();
            let found = shape(module, argument.ty);
            let Some(input) = shader.inputs.iter().position(|(bound, _)| bound == name) else {
                if name == "at" && found == Some((ScalarKind::Sint, 3)) {
                    self.arguments.push(Argument::Position);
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
            let dtype = dtype.ok_or_else(|| fail(format!("`{name}` has {} channel(s) of {}; give it a type of as many f32, u32 or i32, such as `{name}_float`", layout.channels, layout.dtype)))?;
            self.arguments.push(Argument::Input(input, dtype));
        }
        let channels = shader.output.channels;
        let result = pixel
            .result
            .as_ref()
            .and_then(|result| shape(module, result.ty))
            .filter(|found| found.1 == channels);
        let (kind, _) = result.ok_or_else(|| fail(format!("the output has {channels} channel(s); make `fn pixel` return as many numbers, such as `output_float`")))?;
        self.result = dtype_of(kind);
        Ok(())
    }
}

/// The scalar kind and length of a 32-bit scalar or vector type.
fn shape(module: &Module, ty: naga::Handle<naga::Type>) -> Option<(ScalarKind, usize)> {
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) => Some((scalar.kind, 1)),
        TypeInner::Vector { scalar, size } => Some((scalar.kind, size as usize)),
        _ => None,
    }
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
        Some(name) => Err(Error::invalid(format!(
            "`{name}` cannot name a kernel's argument; use letters, digits and `_`, and avoid `output` and `cf_…`"
        ))),
        None => Ok(()),
    }
}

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
    }
    for (binding, (source, (_, layout))) in sources.iter().zip(&shader.inputs).enumerate() {
        text += &access::reader(source, binding, layout, true, false);
    }
    listing.check(&text, Capabilities::empty()).map(|(module, _)| module)
}

//! A shader that is ready to be fused, with what its code says about how to run it.
//!
//! All of that is read from the code's tokens. Comments, spaces and the length of names change nothing.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use super::dtype::DType;
use super::shader::{Form, Reach, Shader};
use super::signature::{self, Argument, Signature};
use super::wgsl::Listing;
use super::{library, tokens};
use crate::Result;
use crate::cache::Cache;

const MAX_CACHED_PIECES: usize = 1024;
/// An author's code with more tokens does too much for each pixel to gain from longer runs of pixels.
/// The shader of `color-flow` is just under this, and that of `vector-color` just over.
const MAX_LIGHT_TOKENS: usize = 208;
/// An `if` counts as this many tokens more, because it keeps the pixels of a run from sharing instructions.
const TOKENS_PER_BRANCH: usize = 50;

/// A shader that is known to be valid.
pub(crate) struct Piece {
    /// No other piece has this number.
    pub(super) id: usize,
    pub(super) shader: Shader,
    /// The shader as plain WGSL. That of a generated one has the library functions that it calls.
    pub(super) listing: Listing,
    /// How it reads each input.
    pub(super) reach: Vec<Reach>,
    pub(super) signature: Signature,
    words: HashSet<String>,
    is_long: bool,
}

impl Piece {
    /// Links the shader, and checks it unless it is generated.
    pub fn checked(shader: Shader) -> Result<Arc<Self>> {
        static CACHE: LazyLock<Cache<Shader, Arc<Piece>, MAX_CACHED_PIECES>> = LazyLock::new(Cache::default);
        if let Some(piece) = CACHE.get(&shader) {
            return Ok(piece);
        }
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let mut listing = shader.wgsl.link_anew()?;
        let signature = if shader.is_generated() {
            library::append_needed(&mut listing);
            Signature::default()
        } else {
            signature::checked(&shader, &listing)?
        };
        let weight = |token: &str| 1 + if token == "if" { TOKENS_PER_BRANCH } else { 0 };
        let mut piece = Self {
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            shader: shader.clone(),
            reach: Vec::new(),
            signature,
            words: tokens::words(listing.text()).map(String::from).collect(),
            is_long: !shader.is_generated()
                && tokens::words(listing.text()).map(weight).sum::<usize>() > MAX_LIGHT_TOKENS,
            listing,
        };
        let worked_out = || (0..shader.inputs.len()).map(|input| piece.reach_of(input)).collect();
        piece.reach = shader.reach.clone().unwrap_or_else(worked_out);
        Ok(CACHE.keep(shader, Arc::new(piece)))
    }

    /// Whether its code is long, loops or loads with strides, so that few copies of it should be inlined.
    pub(super) fn is_heavy(&self) -> bool {
        self.is_long || self.has_loop() || self.mentions("divide_index")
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

    pub(super) fn is_copy(&self) -> bool {
        matches!(self.shader.form, Form::Convert | Form::Remap)
    }

    /// Whether the composer gives an author's code this input as floats.
    pub(super) fn takes_floats(&self, input: usize) -> bool {
        let is_float =
            |argument: &Argument| matches!(argument, Argument::Input(taken, DType::F32) if *taken == input);
        (self.is_copy() && self.shader.output.dtype.widened() == DType::F32)
            || self.signature.arguments.iter().any(is_float)
            || self.calls("sample", input)
            || self.mentions(&format!("{}_to_float", self.shader.inputs[input].0))
    }

    fn reach_of(&self, input: usize) -> Reach {
        let is_argument =
            |argument: &Argument| matches!(argument, Argument::Input(taken, _) if *taken == input);
        if let Some((_, reach)) = self.shader.pinned.iter().find(|(pinned, _)| *pinned == input) {
            *reach
        } else if ["load", "load4", "sample"].iter().any(|how| self.calls(how, input)) {
            Reach::Many
        } else if self.shader.form == Form::Convert || self.signature.arguments.iter().any(is_argument) {
            Reach::Same
        } else {
            Reach::Once
        }
    }
}

//! Checks a user's WGSL, and renames what it declares so that it can join generated code.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use naga::valid::Capabilities;

use crate::array::DType;
use crate::array::lazy::{Snippet, family, value_type};
use crate::cache::Cache;
use crate::kernel::{CONVERSIONS, Wgsl, linked, tokens};
use crate::{Error, Gpu, Result};

const MAX_CACHED: usize = 1024;

fn capabilities(gpu: &Gpu) -> Capabilities {
    let mut capabilities = Capabilities::empty();
    capabilities.set(Capabilities::FLOAT64, gpu.has_f64());
    capabilities.set(Capabilities::SHADER_INT64, gpu.has_int64());
    capabilities
}

/// Names are pasted into generated code, so they must be names and nothing more.
pub(super) fn check_name(name: &str) -> Result<()> {
    if !tokens::is_name(name) || name.starts_with("cf_") || ["i", "T", "params"].contains(&name) {
        return Err(Error::invalid(format!(
            "`{name}` cannot name a kernel's argument; use letters, digits and `_`, and avoid `i`, `T`, `params` and `cf_…`"
        )));
    }
    Ok(())
}

/// Writes `fn {signature} -> … { return expression; }`, converted to `result`.
pub(super) fn function(signature: &str, expression: &str, result: DType) -> Result<String> {
    if !tokens::is_expression(expression) {
        let expected = "one expression; statements belong in a function of the preamble".into();
        return Err(Error::Parameter { name: "expression".into(), value: expression.into(), expected });
    }
    Ok(format!("fn {signature} -> {0} {{ return {0}({expression}\n); }}\n", value_type(result)))
}

impl Snippet {
    /// Checks the author's `own` text together with the `generated` functions, which hold the `expressions`.
    /// In both, `T` is the type `generic`. `stubs` declare what only the finished kernel will have.
    pub fn checked(
        own: &Wgsl,
        generated: &str,
        expressions: &str,
        stubs: &str,
        generic: DType,
    ) -> Result<Self> {
        type Key = (Wgsl, String, DType, u64);
        static CACHE: LazyLock<Cache<Key, Snippet, MAX_CACHED>> = LazyLock::new(Cache::default);
        let gpu = Gpu::current()?;
        gpu.require(generic)?;
        let key =
            (own.clone().with_generated(generated), stubs.to_string(), generic, capabilities(&gpu).bits());
        if let Some(snippet) = CACHE.get(&key) {
            return Ok(snippet);
        }
        // The author's text is linked alone first, so that any later error without a line is the expressions'.
        own.link()?;
        let in_expressions = |error| match error {
            Error::Shader { line: None, problem, .. } => Error::Shader {
                origin: format!("{expressions} with T = {}", value_type(generic)),
                line: None,
                problem,
            },
            other => other,
        };
        let listing = key.0.link_anew().map_err(in_expressions)?.renamed(|word| match word {
            "T" => Some(value_type(generic).into()),
            _ => word.strip_suffix("_T").map(|name| format!("{name}_{}", family(generic))),
        });
        let (text, with_stubs) = (listing.text(), [listing.text(), stubs].concat());
        let whole = linked(&with_stubs)
            + CONVERSIONS
            + "struct cf_Params { zero: u32 }\nvar<private> cf_params: cf_Params;\n";
        let (module, _) = listing.check(&whole[text.len()..], capabilities(&gpu)).map_err(in_expressions)?;
        if !module.entry_points.is_empty()
            || module.global_variables.iter().any(|(_, variable)| variable.binding.is_some())
        {
            return Err(
                own.error(None, "it has an entry point or a binding; remove that, or use a `RawModule`")
            );
        }
        // The prefix comes from the text, so that equal kernels share their compiled code.
        let mut hasher = DefaultHasher::new();
        with_stubs.hash(&mut hasher);
        let (prefix, declared) = (format!("user{:x}_", hasher.finish()), tokens::declared(&with_stubs));
        let is_own = |word: &str| declared.contains(word) || word == "params";
        let text = tokens::renamed(text, |word| is_own(word).then(|| format!("{prefix}{word}")));
        Ok(CACHE.keep(key, Self::new(&text, &prefix)))
    }
}

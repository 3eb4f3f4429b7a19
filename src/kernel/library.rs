//! Appends to generated WGSL the library functions that it calls, and no others: a device without
//! f64 refuses any module that mentions it.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::tokens;
use super::wgsl::{Listing, Wgsl};
use crate::Result;

macro_rules! files {
    ($($name:literal),*) => {
        [$(Wgsl::named(
            concat!("shaders/array/library/", $name),
            include_str!(concat!("../../shaders/array/library/", $name)),
        )),*]
    };
}

/// Each declaration by its name. Some files stand once for each type that replaces their placeholder.
fn declarations() -> Result<HashMap<String, Listing>> {
    let mut files = Vec::from(files!(
        "types.wgsl",
        "words.wgsl",
        "f32.wgsl",
        "f64.wgsl",
        "turns.wgsl",
        "random.wgsl",
        "activations.wgsl"
    ));
    for file in files!("real.wgsl", "exponential.wgsl", "trigonometric.wgsl", "complex.wgsl") {
        files.extend(["f32", "f64"].map(|real| file.clone().define("REAL", real)));
    }
    let [integers] = files!("integer.wgsl");
    files.extend(["u32", "i32", "u64", "i64"].map(|integer| integers.clone().define("INT", integer)));
    files.iter().try_fold(HashMap::new(), |mut all, file| {
        all.extend(file.declarations()?);
        Ok(all)
    })
}

/// The files are fixed, and a test below shows any mistake in them.
static DECLARATIONS: LazyLock<HashMap<String, Listing>> =
    LazyLock::new(|| declarations().unwrap_or_default());

/// How many tokens `text` has once a driver has inlined every library function that it calls.
pub(crate) fn inlined_tokens(text: &str) -> usize {
    static COUNTS: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
        fn count(name: &'static str, known: &mut HashMap<&'static str, usize>) -> usize {
            let (Some(declaration), None) = (DECLARATIONS.get(name), known.get(name)) else {
                return known.get(name).copied().unwrap_or(0);
            };
            let inlined = |word| 1 + if word == name { 0 } else { count(word, known) };
            let total = tokens::words(declaration.text()).map(inlined).sum();
            known.insert(name, total);
            total
        }
        let mut known = HashMap::new();
        DECLARATIONS.keys().for_each(|name| _ = count(name, &mut known));
        known
    });
    tokens::words(text).map(|word| 1 + COUNTS.get(word).unwrap_or(&0)).sum()
}

/// The declarations that `text` needs. Its own take precedence.
fn needed(text: &str) -> Vec<&'static Listing> {
    let mut present: HashSet<&str> = tokens::declared(text);
    let (mut needed, mut unread) = (Vec::new(), vec![text]);
    while let Some(part) = unread.pop() {
        for word in tokens::words(part) {
            if let Some(declaration) = DECLARATIONS.get(word).filter(|_| present.insert(word)) {
                needed.push(declaration);
                unread.push(declaration.text());
            }
        }
    }
    needed
}

/// Appends to a listing the declarations that it needs.
pub(super) fn append_needed(listing: &mut Listing) {
    needed(listing.text()).into_iter().for_each(|declaration| listing.append(declaration));
}

/// `text`, followed by the declarations that it needs.
pub(crate) fn linked(text: &str) -> String {
    [text, "\n"].into_iter().chain(needed(text).into_iter().map(Listing::text)).collect()
}

#[cfg(test)]
mod tests {
    use naga::valid::Capabilities;

    use super::*;
    use crate::kernel::interface::LIBRARY;

    #[test]
    fn every_declaration_compiles() {
        let mut all = Wgsl::from("").link_anew().unwrap();
        declarations().unwrap().values().for_each(|declaration| all.append(declaration));
        let around = format!("{LIBRARY}struct cf_Params {{ zero: u32 }}\nvar<private> cf_params: cf_Params;");
        let (module, _) = all.check(&around, Capabilities::FLOAT64 | Capabilities::SHADER_INT64).unwrap();
        assert!(module.functions.iter().any(|(_, function)| function.name.as_deref() == Some("sin_f64")));
    }

    #[test]
    fn calls_count_with_their_bodies_and_comments_and_long_names_do_not() {
        // The call has 4 tokens, and `fn value_u8(w: u32) -> u32 { return w; }` has 15.
        assert_eq!(inlined_tokens("value_u8(x)"), 19);
        assert_eq!(inlined_tokens("value_u8( a_long_name ) // not sin_f32(x)"), 19);
    }
}

//! Appends to generated WGSL the library functions that it calls, and no others: a device without
//! f64 refuses any module that mentions it.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::tokens;

macro_rules! file {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/array/library/", $name))
    };
}

/// Files as they are, and files that stand once for each type that replaces a placeholder.
const PLAIN: &[&str] = &[
    file!("types.wgsl"),
    file!("words.wgsl"),
    file!("f32.wgsl"),
    file!("f64.wgsl"),
    file!("turns.wgsl"),
    file!("random.wgsl"),
];
const FOR_FLOATS: &[&str] =
    &[file!("real.wgsl"), file!("exponential.wgsl"), file!("trigonometric.wgsl"), file!("complex.wgsl")];
const FOR_INTEGERS: &str = file!("integer.wgsl");

/// Each declaration by its name. One starts where a line does, and runs to the next.
static DECLARATIONS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let floats = FOR_FLOATS.iter().flat_map(|file| ["f32", "f64"].map(|real| file.replace("REAL", real)));
    let integers = ["u32", "i32", "u64", "i64"].map(|integer| FOR_INTEGERS.replace("INT", integer));
    let all: String = PLAIN.iter().map(|file| file.to_string()).chain(floats).chain(integers).collect();
    let lines: Vec<&str> = all.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let starts = |line: &str| ["fn ", "const ", "struct "].iter().any(|keyword| line.starts_with(keyword));
    let declarations = lines.chunk_by(|_, next| !starts(next)).map(|lines| lines.join("\n") + "\n");
    declarations
        .filter_map(|text| Some((tokens::declared(&text).iter().next()?.to_string(), text.clone())))
        .collect()
});

/// Roughly how long `text` is once a driver has inlined every library function that it calls.
pub(crate) fn inlined_length(text: &str) -> usize {
    static LENGTHS: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
        fn length(name: &str, text: &str) -> usize {
            let calls = tokens::words(text).filter(|word| *word != name);
            text.len() + calls.filter_map(|word| Some(length(word, DECLARATIONS.get(word)?))).sum::<usize>()
        }
        DECLARATIONS.iter().map(|(name, text)| (name.as_str(), length(name, text))).collect()
    });
    text.len() + tokens::words(text).filter_map(|word| LENGTHS.get(word)).sum::<usize>()
}

/// `text`, followed by what it needs. Its own declarations take precedence.
pub(crate) fn linked(text: &str) -> String {
    let mut present = tokens::declared(text);
    let (mut linked, mut unread) = (format!("{text}\n"), vec![text]);
    while let Some(part) = unread.pop() {
        for word in tokens::words(part) {
            if let Some(declaration) = DECLARATIONS.get(word).filter(|_| present.insert(word)) {
                linked += declaration;
                unread.push(declaration);
            }
        }
    }
    linked
}

//! Finds and renames the names that WGSL text declares, so that pieces can share one module.

use std::collections::HashSet;

/// Each of these ends a `//` comment.
const LINE_BREAKS: [char; 7] = ['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// Splits text into words, comments and single characters. Joined, they are the text again.
pub fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let length = if text.starts_with("//") {
            text.find(LINE_BREAKS).unwrap_or(text.len())
        } else if text.starts_with("/*") {
            block_comment_length(text).unwrap_or(text.len())
        } else if is_word(first) {
            text.find(|c| !is_word(c)).unwrap_or(text.len())
        } else {
            first.len_utf8()
        };
        let (token, rest) = text.split_at(length);
        text = rest;
        Some(token)
    })
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn is_comment(token: &str) -> bool {
    token.starts_with("//") || token.starts_with("/*")
}

/// Whether the token is a block comment that runs to the end of the text without being closed.
pub(super) fn is_open_comment(token: &str) -> bool {
    token.starts_with("/*") && block_comment_length(token).is_none()
}

pub(super) fn is_code(token: &str) -> bool {
    !(is_comment(token) || token.starts_with(char::is_whitespace))
}

/// The length of the comment that starts `text`, if it is closed. WGSL's block comments nest.
fn block_comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    None
}

/// Whether `text` can be pasted into code as a name and nothing more.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether `text` can be pasted into code as an expression: it can end no statement or block.
pub fn is_expression(text: &str) -> bool {
    !(text.trim().is_empty() || text.contains([';', '{', '}']) || text.contains("/*"))
}

/// Every token of the code, without its comments and spaces.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    split(text).filter(|token| is_code(token))
}

/// The words of the code that may name a declaration, which members and attributes do not.
pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    let mut previous = "";
    words(text).filter(move |word| {
        let is_member = [".", "@"].contains(&std::mem::replace(&mut previous, word));
        !is_member && word.starts_with(|c: char| c.is_alphabetic() || c == '_')
    })
}

/// The byte at which `name` stands in its declaration at module scope.
pub(super) fn declaration_of(text: &str, name: &str) -> Option<usize> {
    declared(text).get(name).map(|found| found.as_ptr().addr() - text.as_ptr().addr())
}

/// The names declared at module scope.
pub(crate) fn declared(text: &str) -> HashSet<&str> {
    let mut names = HashSet::new();
    let mut depth = 0;
    let mut tokens = words(text);
    while let Some(token) = tokens.next() {
        match token {
            "{" => depth += 1,
            "}" => depth -= 1,
            "fn" | "const" | "var" | "struct" | "alias" | "override" if depth == 0 => {
                let mut name = tokens.next();
                if name == Some("<") {
                    name = tokens.find(|token| *token == ">").and_then(|_| tokens.next());
                }
                names.extend(name);
            }
            _ => {}
        }
    }
    names
}

/// Replaces each name for which `rename` gives another. Members and attributes are left alone.
pub(crate) fn renamed(text: &str, rename: impl Fn(&str) -> Option<String>) -> String {
    let mut output = String::with_capacity(text.len() * 2);
    let mut tokens: Vec<&str> = split(text).collect();
    tokens.reverse();
    let (mut before, mut previous, mut in_struct) = ("", "", false);
    while let Some(token) = tokens.pop() {
        if !is_code(token) {
            output.push_str(token);
            continue;
        }
        in_struct = token == "struct" || (in_struct && token != "}");
        let is_member =
            previous == "." || (in_struct && tokens.iter().rfind(|next| is_code(next)) == Some(&":"));
        let is_attribute = previous == "@" || (before, previous) == ("builtin", "(");
        let replacement = if is_member || is_attribute { None } else { rename(token) };
        output.push_str(replacement.as_deref().unwrap_or(token));
        (before, previous) = (previous, token);
    }
    output
}

/// `text` with every alias of an array replaced by the array's type.
///
/// naga takes the two for one type when it checks a module, and for two when it writes SPIR-V or MSL.
/// So code that mixes them is invalid there, although a software driver runs it.
pub(crate) fn without_array_aliases(text: &str) -> String {
    let mut tokens: Vec<&str> = split(text).collect();
    let code: Vec<usize> = (0..tokens.len()).filter(|&at| is_code(tokens[at])).collect();
    let is_alias =
        |four: &[usize]| [four[0], four[2], four[3]].map(|at| tokens[at]) == ["alias", "=", "array"];
    let Some(start) = code.windows(4).position(is_alias) else { return text.into() };
    let declaration = code[start..].split_inclusive(|&at| tokens[at] == ";").next().unwrap_or_default();
    let name = tokens[declaration[1]];
    let array: String = declaration[3..].iter().map(|&at| tokens[at]).filter(|token| *token != ";").collect();
    declaration.iter().for_each(|&at| tokens[at] = "");
    // The space keeps the type's last `>` apart from a following `=`.
    without_array_aliases(&renamed(&tokens.concat(), |word| (word == name).then(|| format!("{array} "))))
}

/// `render(0), render(1), …` with commas between.
pub(crate) fn listed(count: usize, render: impl FnMut(usize) -> String) -> String {
    (0..count).map(render).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_module_scope_names_are_renamed() {
        let text = "const x = 1; /* fn a /* b */ fn c */ struct S { x: f32, y: array<f32, x> }\n\
                    var<private> size: S; fn f(v: vec2f) -> f32 { var w = v.x; return w * x; } // x";
        let names = declared(text);
        assert_eq!(names, HashSet::from(["x", "S", "size", "f"]));
        assert_eq!(
            renamed(text, |name| names.contains(name).then(|| format!("p_{name}"))),
            "const p_x = 1; /* fn a /* b */ fn c */ struct p_S { x: f32, y: array<f32, p_x> }\n\
             var<private> p_size: p_S; fn p_f(v: vec2f) -> f32 { var w = v.x; return w * p_x; } // x"
        );
    }

    #[test]
    fn aliases_of_arrays_are_spelled_out_and_others_stay() {
        let text = "alias B=A;alias V=vec2f;alias A = array<V, /* ; */ 2>;struct S{A:B}var<private> a:A=B();";
        let code: String = words(&without_array_aliases(text)).collect();
        assert_eq!(code, "aliasV=vec2f;structS{A:array<V,2>}var<private>a:array<V,2>=array<V,2>();");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]
        #[test]
        fn renaming_nothing_keeps_any_text(text in "([/*{}<>.@: \n]|fn|var|struct|alias a=array|;|é|\\PC){0,40}") {
            declared(&text);
            without_array_aliases(&text);
            prop_assert_eq!(renamed(&text, |_| None), text);
        }
    }
}

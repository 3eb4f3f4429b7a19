//! Finds the statement behind an error for which naga gives no place, such as indexing a number.
//!
//! A function still parses without its later statements. So the text is cut short after one statement
//! or another, until the first one that makes it fail is found.

use crate::kernel::tokens;

/// A byte in the first statement of `text` with which `fails` is true of the text.
pub(super) fn first_failing_statement(text: &str, fails: impl Fn(&str) -> bool) -> Option<usize> {
    let mut cuts = vec![0];
    let mut parentheses = 0;
    for (start, token, depth) in in_functions(text) {
        parentheses += i32::from(token == "(") - i32::from(token == ")");
        if depth > 0 && parentheses == 0 && [";", "{"].contains(&token) {
            cuts.push(start + 1);
        }
    }
    let failing = cuts.partition_point(|&cut| !fails(&without_statements_from(text, cut)));
    let statement = *cuts.get(failing.checked_sub(1)?)?..*cuts.get(failing)?;
    let is_start = |&(start, token, _): &(usize, &str, usize)| {
        statement.contains(&start) && tokens::is_code(token) && token != "}"
    };
    in_functions(text).find(is_start).map(|(start, ..)| start)
}

/// `text` without the statements from byte `cut` on. Its functions are all still declared.
fn without_statements_from(text: &str, cut: usize) -> String {
    let (mut kept, mut open) = (String::new(), 0);
    for (start, token, depth) in in_functions(text) {
        // Past the cut, only the braces of bodies stay, and those that close what is open.
        let stays =
            start < cut || depth == 0 || (token == "{" && open == 0) || (token == "}" && depth == open);
        if stays {
            kept += token;
            open = if token == "}" { depth.saturating_sub(1) } else { depth };
        }
    }
    kept
}

/// Each token, the byte that it starts at, and how many blocks of a function it is in. A brace is in its block.
fn in_functions(text: &str) -> impl Iterator<Item = (usize, &str, usize)> {
    let (mut end, mut depth, mut is_function) = (0, 0, false);
    tokens::split(text).map(move |token| {
        end += token.len();
        is_function |= token == "fn";
        depth += usize::from(is_function && token == "{");
        let found = (end - token.len(), token, depth);
        if token == "}" && depth > 0 {
            depth -= 1;
            is_function = depth > 0;
        }
        found
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_statement_can_be_found_and_each_shortened_text_parses() {
        let text = "struct S { x: f32 } fn f() { let a = 1; for (var i = 0; i < 2; i++) { if true { let b = 2; } \
                    else { let c = 3; } } let d = g(); } const N = 1; fn g() -> i32 { _ = N; loop { let e = 4; break; } return 1; }";
        for statement in ["let a", "if true", "let b", "let c", "let d", "let e", "return 1"] {
            let fails = |shorter: &str| {
                naga::front::wgsl::parse_str(shorter).unwrap();
                shorter.contains(statement)
            };
            assert_eq!(first_failing_statement(text, fails), text.find(statement), "{statement}");
        }
        assert_eq!(first_failing_statement(text, |shorter| shorter.contains("const N")), None);
    }
}

//! Writes out counted loops. Drivers do not unroll a loop that wgpu has bounded, and an array
//! stays in registers only if every index into it is known.
//!
//! A loop is written out if it reads `for /* unrolled */ (var k = A; k < B; k++) { … }`, or has `<=`.
//! `A` and `B` are sums of products of whole numbers, constants and the counters of such loops around
//! it. Any other loop stays and means the same, and so does one that a `break` or `continue` leaves.

use std::ops::Range;

use super::listing::{Fault, Lines, Token};

pub(super) const MARK: &str = "/* unrolled */";

/// The most tokens that the rounds of all loops may add up to. A driver would take minutes over more.
const MAX_TOKENS: usize = 1 << 21;
/// Marked loops that lie deeper inside others stay loops, because each level takes some of the stack.
const MAX_NESTING: usize = 16;

/// `lines` with a block for each round of every marked loop. Bounds may use the `constants`.
pub(super) fn unrolled(lines: &Lines, constants: &[(String, i32)]) -> Result<Lines, Fault> {
    let known = constants.iter().map(|(name, value)| (name.as_str(), Some(*value))).collect();
    let mut unroller = Unroller { known, output: Lines::default(), written: 0 };
    unroller.write(&lines.tokens(), 0)?;
    unroller.output.end_line();
    Ok(unroller.output)
}

struct Unroller<'a> {
    /// The names that bounds may use, innermost last. A variable that hides one has no value.
    known: Vec<(&'a str, Option<i32>)>,
    output: Lines,
    /// How many tokens the rounds so far have had.
    written: usize,
}

struct Loop<'t, 'a> {
    counter: &'a str,
    rounds: Range<i32>,
    body: &'t [Token<'a>],
    rest: &'t [Token<'a>],
}

impl<'a> Unroller<'a> {
    fn write(&mut self, mut tokens: &[Token<'a>], nesting: usize) -> Result<(), Fault> {
        let (outer, mut previous) = (self.known.len(), "");
        while let Some((&token, after)) = tokens.split_first() {
            let is_loop = token.text == "for" && nesting < MAX_NESTING;
            if let Some(found) = is_loop.then(|| self.counted_loop(after)).flatten() {
                self.write_rounds(&found, token, nesting)?;
                tokens = found.rest;
                continue;
            }
            match (previous, token.text) {
                (_, "fn") => self.known.truncate(outer),
                ("let" | "var" | "const", name) if token.is_code() => self.known.push((name, None)),
                (parameter, ":") => self.known.push((parameter, None)),
                _ => {}
            }
            self.output.push_token(token);
            (previous, tokens) = (if token.is_code() { token.text } else { previous }, after);
        }
        self.known.truncate(outer);
        Ok(())
    }

    fn write_rounds(&mut self, found: &Loop<'_, 'a>, start: Token, nesting: usize) -> Result<(), Fault> {
        const TOKENS_AROUND_BODY: usize = 8;
        let added = found.rounds.len().saturating_mul(found.body.len() + TOKENS_AROUND_BODY);
        self.written = self.written.saturating_add(added);
        if self.written > MAX_TOKENS {
            let problem = format!(
                "unrolling the {} rounds of this loop makes the kernel too long; remove its mark",
                found.rounds.len()
            );
            return Err(Fault::new(start.place, problem));
        }
        for round in found.rounds.clone() {
            self.known.push((found.counter, Some(round)));
            self.output.push(&format!("{{ let {} = {round}; ", found.counter), start.place);
            self.write(found.body, nesting + 1)?;
            self.output.push("}", found.body.last().unwrap_or(&start).place);
            self.known.pop();
        }
        Ok(())
    }

    /// Reads the loop whose tokens after `for` start `tokens`, if it can be written out.
    fn counted_loop<'t>(&self, tokens: &'t [Token<'a>]) -> Option<Loop<'t, 'a>> {
        let open = tokens.iter().position(|token| token.text == "{")?;
        let is_shown = |token: &&Token| token.is_code() || token.text == MARK;
        let header: Vec<&str> = tokens[..open].iter().filter(is_shown).map(|token| token.text).collect();
        let parts: Vec<&[&str]> = header.split(|token| *token == ";").collect();
        let [
            [MARK, "(", "var", counter, "=", first @ ..],
            [tested, "<", bound @ ..],
            [counted, "+", "+", ")"],
        ] = parts.as_slice()
        else {
            return None;
        };
        let end = match bound {
            ["=", last @ ..] => self.sum(last)?.checked_add(1)?,
            _ => self.sum(bound)?,
        };
        let close = open + closing(&tokens[open..])?;
        let (body, rest) = (&tokens[open + 1..close], &tokens[close + 1..]);
        let is_counted =
            [tested, counted] == [counter; 2] && !bound.contains(counter) && !is_left_early(body);
        is_counted.then_some(Loop { counter, rounds: self.sum(first)?..end, body, rest })
    }

    /// The value of a sum of products, if it is known and fits an `i32`.
    fn sum(&self, tokens: &[&str]) -> Option<i32> {
        let (mut sum, mut product, mut needs_factor) = (0i32, 1i32, true);
        for &token in tokens {
            match (token, needs_factor) {
                ("-", true) => product = product.checked_neg()?,
                ("+" | "-", false) => {
                    (sum, product) = (sum.checked_add(product)?, if token == "-" { -1 } else { 1 })
                }
                ("*", false) => {}
                (_, true) => {
                    let named = self.known.iter().rfind(|(name, _)| *name == token);
                    product = product.checked_mul(named.map_or(token.parse().ok(), |(_, value)| *value)?)?;
                }
                (_, false) => return None,
            }
            needs_factor = ["+", "-", "*"].contains(&token);
        }
        sum.checked_add(product).filter(|_| !needs_factor)
    }
}

/// The position of the `}` that closes the first `{`.
fn closing(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        depth == 0 && token.text == "}"
    })
}

/// Whether a loop's body has a `break` or a `continue` that does not belong to a loop inside it.
fn is_left_early(mut body: &[Token]) -> bool {
    while let Some((token, after)) = body.split_first() {
        body = match token.text {
            "break" | "continue" => return true,
            "for" | "while" | "loop" => &after[closing(after).unwrap_or(after.len())..],
            _ => after,
        };
    }
    false
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::kernel::{Wgsl, tokens};

    /// The statements after unrolling, without their spaces.
    fn unrolled(statements: &str, constants: &[(&str, i32)]) -> crate::Result<String> {
        let constants = constants.iter().map(|&(name, value)| (name.into(), value)).collect();
        let plain = Wgsl::from(format!("fn f() {{{statements}}}")).unrolled(constants).to_plain()?;
        let code: String = tokens::words(&plain).collect();
        Ok(code["fnf(){".len()..code.len() - 1].into())
    }

    #[test]
    fn inner_bounds_may_use_outer_counters_whatever_the_spaces_and_comments() {
        let nested = "a; for /* unrolled */ (var i = 1 - N; i <= 0; i++) { // }\n\
                      for/* unrolled */(var j=0;\nj<2*i+3;j++){if x {b;}}} c;";
        let inner = |j: i32| format!("{{letj={j};ifx{{b;}}}}");
        let expected = format!("a;{{leti=-1;{}}}{{leti=0;{}{}{}}}c;", inner(0), inner(0), inner(1), inner(2));
        assert_eq!(unrolled(nested, &[("N", 2)]).unwrap(), expected);
    }

    #[test]
    fn a_loop_stays_if_writing_it_out_could_change_its_meaning() {
        for stays in [
            "for /* unrolled */ (var i = 0; i < params.n; i++) { b; }",
            "for /* unrolled */ (var i = 0; i < N; i++) { if x { continue; } }",
            "for /* unrolled */ (var i = 0; j < N; i++) { b; }",
            "for /* unrolled */ (var i = 0; i < 2147483647 + N; i++) { b; }",
            "let N = 3; for /* unrolled */ (var i = 0; i < N; i++) { b; }",
        ] {
            assert_eq!(unrolled(stays, &[("N", 2)]).unwrap(), tokens::words(stays).collect::<String>());
        }
        let inner_break = "for /* unrolled */ (var i = 0; i < 1; i++) { loop { break; } }";
        assert_eq!(unrolled(inner_break, &[]).unwrap(), "{leti=0;loop{break;}}");
    }

    #[test]
    fn too_many_rounds_are_refused_at_once() {
        let error = unrolled("\nfor /* unrolled */ (var i = 0; i < 2000000000; i++) {}", &[]).unwrap_err();
        assert!(error.to_string().contains("line 2: unrolling the 2000000000 rounds"), "{error}");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]
        #[test]
        fn a_loop_has_as_many_rounds_as_its_bounds_say(a in -4..4, b in -4..4) {
            let text = "for /* unrolled */ (var k = -A; k <= A * -B - B + 1; k++) { body; }";
            let rounds = unrolled(text, &[("A", a), ("B", b)]).unwrap().matches("body").count();
            prop_assert_eq!(rounds, (-a..=a * -b - b + 1).count());
        }
    }
}

//! Writes out counted loops. Drivers do not unroll a loop that wgpu has bounded, and an array
//! stays in registers only if every index into it is known.

const MARK: &str = "for /* unrolled */ (var ";

/// `text` with a block for each round of every `for /* unrolled */ (var k = A; k < B; k++) { … }`.
///
/// `<=` is allowed too. `A` and `B` are sums of products of whole numbers, `known` names and the
/// counters of such loops around. Any other loop stays, and means the same. The body must not
/// `break` or `continue`, nor have a brace in a comment.
pub(crate) fn unrolled<'a>(mut text: &'a str, known: &mut Vec<(&'a str, i32)>) -> String {
    let mut output = String::new();
    while let Some((before, after)) = text.split_once(MARK) {
        output += before;
        let Some((counter, rounds, body, rest)) = counted_loop(after, known) else {
            output += MARK;
            text = after;
            continue;
        };
        for round in rounds {
            known.push((counter, round));
            output += &format!("{{ let {counter} = {round}; {} }}", unrolled(body, known));
            known.pop();
        }
        text = rest;
    }
    output + text
}

/// The counter, its values, the body and what follows it.
fn counted_loop<'a>(
    text: &'a str,
    known: &[(&str, i32)],
) -> Option<(&'a str, std::ops::Range<i32>, &'a str, &'a str)> {
    let (counter, text) = text.split_once(" = ")?;
    let (first, text) = text.split_once(&format!("; {counter} <"))?;
    let (bound, text) = text.split_once(&format!("; {counter}++) {{"))?;
    let end = match bound.strip_prefix('=') {
        Some(last) => evaluate(last, known)? + 1,
        None => evaluate(bound, known)?,
    };
    let mut depth = 1;
    let close = text.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    Some((counter, evaluate(first, known)?..end, &text[..close], &text[close + 1..]))
}

fn evaluate(sum: &str, known: &[(&str, i32)]) -> Option<i32> {
    let factor = |word: &str| {
        let (sign, word) = word.strip_prefix('-').map_or((1, word), |word| (-1, word));
        let named = known.iter().rfind(|(name, _)| *name == word).map(|(_, value)| *value);
        Some(sign * named.or(word.parse().ok())?)
    };
    let sum = sum.replace(' ', "").replace('-', "+-");
    sum.trim_start_matches('+')
        .split('+')
        .map(|term| term.split('*').map(factor).product::<Option<i32>>())
        .sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn inner_bounds_may_use_outer_counters_and_unknown_bounds_stay_loops() {
        let nested = "a; for /* unrolled */ (var i = 1 - N; i <= 0; i++) {\
                      for /* unrolled */ (var j = 0; j < 2 * i + 3; j++) {if x {b;}}} c;";
        let inner = |j: i32| format!("{{ let j = {j}; if x {{b;}} }}");
        assert_eq!(
            unrolled(nested, &mut vec![("N", 2)]),
            format!(
                "a; {{ let i = -1; {} }}{{ let i = 0; {}{}{} }} c;",
                inner(0),
                inner(0),
                inner(1),
                inner(2)
            )
        );
        let open = "for /* unrolled */ (var i = 0; i < params.n; i++) { b; }";
        assert_eq!(unrolled(open, &mut Vec::new()), open);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]
        #[test]
        fn a_loop_has_as_many_rounds_as_its_bounds_say(a in -4..4, b in -4..4) {
            let text = "for /* unrolled */ (var k = -A; k <= A * B - B + 1; k++) { body; }";
            let rounds = unrolled(text, &mut vec![("A", a), ("B", b)]).matches("body").count();
            prop_assert_eq!(rounds, (-a..=a * b - b + 1).count());
        }
    }
}

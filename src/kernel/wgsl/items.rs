//! Splits one text into its imports and its declarations.

use super::listing::{Fault, Lines, Place, Token};
use crate::kernel::tokens;

const DECLARING: [&str; 6] = ["fn", "const", "var", "struct", "alias", "override"];
/// Import lists that nest deeper are refused, because each level takes some of the stack.
const MAX_NESTING: usize = 16;

/// One name that a text imports.
#[derive(Debug)]
pub(super) struct Import {
    /// The segments before the name, such as `cineflow` and `cubic`.
    pub module: Vec<String>,
    pub name: String,
    /// What the importing text calls it, which `as` can change.
    pub local_name: String,
    pub place: Place,
}

/// One declaration, assertion or directive at module scope.
#[derive(Debug)]
pub(super) struct Item {
    pub name: Option<String>,
    pub place: Place,
    pub lines: Lines,
    pub is_entry_point: bool,
    pub is_binding: bool,
}

#[derive(Debug, Default)]
pub(super) struct Items {
    pub imports: Vec<Import>,
    pub items: Vec<Item>,
}

/// Reads only as much of the grammar as finds each item's ends. The rest is left for naga to judge.
pub(super) fn parse(lines: &Lines) -> Result<Items, Fault> {
    let tokens = lines.tokens();
    let (mut rest, mut parsed) = (tokens.as_slice(), Items::default());
    while let Some(start) = rest.iter().position(Token::is_code) {
        let item;
        (item, rest) = rest[start..].split_at(item_length(&rest[start..])?);
        let code: Vec<Token> = item.iter().copied().filter(Token::is_code).collect();
        if code[0].text == "import" {
            let mut reader = ImportReader { rest: &code[1..], place: code[0].place };
            reader.tree(Vec::new(), 0, &mut parsed.imports)?;
            reader.expect(";")?;
        } else {
            parsed.items.push(declaration(item, &code)?);
        }
    }
    Ok(parsed)
}

/// How many tokens the first item has. The first token is code.
fn item_length(tokens: &[Token]) -> Result<usize, Fault> {
    let is_import = tokens[0].text == "import";
    let (mut open, mut has_keyword, mut last) = (Vec::new(), false, tokens[0].place);
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_code()) {
        match token.text {
            ";" if open.is_empty() || is_import => return Ok(at + 1),
            "{" => open.push(token.place),
            "}" if is_import => _ = open.pop(),
            "}" => match open.pop() {
                None => return Err(Fault::new(token.place, "this `}` closes nothing; remove it")),
                Some(_) if open.is_empty() => return Ok(at + 1),
                Some(_) => {}
            },
            "import" if !open.is_empty() && !is_import => {
                return Err(Fault::new(token.place, "an import cannot be inside braces; move it to the top"));
            }
            word if open.is_empty() && (word == "import" || DECLARING.contains(&word)) => match has_keyword {
                false => has_keyword = true,
                true => {
                    let problem = format!("this does not end before the next `{word}`; is a `;` missing?");
                    return Err(Fault::new(last, problem));
                }
            },
            _ => {}
        }
        last = token.place;
    }
    Err(match open.pop() {
        Some(place) => Fault::new(place, "it ends too early: this `{` is never closed"),
        None => Fault::new(last, "it ends too early; is a `;` or a function's body missing?"),
    })
}

fn declaration(tokens: &[Token], code: &[Token]) -> Result<Item, Fault> {
    if let Some(pair) = code.windows(2).find(|pair| pair[0].text == ":" && pair[1].text == ":") {
        let problem = "a path with `::` belongs in an import; import the name, and then use it alone";
        return Err(Fault::new(pair[0].place, problem));
    }
    let mut lines = Lines::default();
    tokens.iter().for_each(|token| lines.push_token(*token));
    let has_attribute = |name: &str| code.windows(2).any(|pair| pair[0].text == "@" && pair[1].text == name);
    Ok(Item {
        name: tokens::declared(lines.text()).into_iter().next().map(String::from),
        place: code[0].place,
        is_entry_point: has_attribute("compute"),
        is_binding: has_attribute("binding"),
        lines,
    })
}

/// Reads what follows the word `import`.
struct ImportReader<'a> {
    rest: &'a [Token<'a>],
    /// The place of the token that was read last.
    place: Place,
}

impl ImportReader<'_> {
    /// Reads `a::b`, `a::b as c` or `a::{…, …}`, which continues `path`.
    fn tree(&mut self, mut path: Vec<String>, nesting: usize, found: &mut Vec<Import>) -> Result<(), Fault> {
        while nesting == MAX_NESTING || !self.take("{") {
            let name = self.name()?;
            if !self.take(":") {
                let local_name = if self.take("as") { self.name()? } else { name.clone() };
                found.push(Import { module: path, name, local_name, place: self.place });
                return Ok(());
            }
            self.expect(":")?;
            path.push(name);
        }
        while !self.take("}") {
            self.tree(path.clone(), nesting + 1, found)?;
            if !self.take(",") {
                return self.expect("}");
            }
        }
        Ok(())
    }

    fn take_if(&mut self, fits: impl Fn(&str) -> bool) -> Option<String> {
        let (first, rest) = self.rest.split_first().filter(|(first, _)| fits(first.text))?;
        (self.rest, self.place) = (rest, first.place);
        Some(first.text.into())
    }

    fn take(&mut self, wanted: &str) -> bool {
        self.take_if(|token| token == wanted).is_some()
    }

    fn expect(&mut self, wanted: &str) -> Result<(), Fault> {
        if self.take(wanted) { Ok(()) } else { Err(self.unexpected(&format!("`{wanted}`"))) }
    }

    fn name(&mut self) -> Result<String, Fault> {
        let is_name = |token: &str| token.starts_with(|c: char| c.is_alphabetic() || c == '_');
        self.take_if(is_name).ok_or_else(|| self.unexpected("a name"))
    }

    fn unexpected(&self, wanted: &str) -> Fault {
        let found = self.rest.first().map_or("", |token| token.text);
        let example = "import cineflow::cubic::{cubic_weights, cubic_slopes};";
        Fault::new(
            self.place,
            format!("this import needs {wanted} where it has `{found}`; write it like `{example}`"),
        )
    }
}

//! WGSL text in which each line knows where it came from.

use super::source::Source;
use crate::Error;
use crate::kernel::tokens;

/// A line of one of a listing's sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub source: usize,
    /// The line counts from 1. Generated declarations have none.
    pub line: Option<u32>,
}

/// A word, a comment or a single character, and where it came from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub place: Place,
}

impl Token<'_> {
    pub fn is_code(&self) -> bool {
        tokens::is_code(self.text)
    }
}

/// Text that is built from tokens, with one place for each of its lines.
#[derive(Clone, Debug, Default)]
pub(super) struct Lines {
    text: String,
    places: Vec<Place>,
    /// The last line has not been ended yet.
    is_open: bool,
}

impl Lines {
    /// Adds text without a line break. It starts a new line if the last one came from elsewhere.
    pub fn push(&mut self, text: &str, place: Place) {
        if self.places.last() != Some(&place) {
            self.end_line();
        }
        if !self.is_open {
            self.places.push(place);
            self.is_open = true;
        }
        self.text += text;
    }

    pub fn push_token(&mut self, token: Token) {
        if token.text == "\n" { self.end_line() } else { self.push(token.text, token.place) }
    }

    pub fn end_line(&mut self) {
        if std::mem::take(&mut self.is_open) {
            self.text.push('\n');
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn tokens(&self) -> Vec<Token<'_>> {
        let lines = self.text.split_inclusive('\n').zip(&self.places);
        lines.flat_map(|(line, &place)| tokens::split(line).map(move |text| Token { text, place })).collect()
    }

    /// The same lines, with each name for which `rename` gives another replaced.
    pub fn renamed(&self, rename: impl Fn(&str) -> Option<String>) -> Self {
        Self { text: tokens::renamed(&self.text, rename), places: self.places.clone(), is_open: self.is_open }
    }

    pub fn append(&mut self, mut other: Self) {
        self.end_line();
        other.end_line();
        self.text += &other.text;
        self.places.extend(other.places);
    }
}

/// A shader as plain WGSL: its imports are resolved, its placeholders filled and its loops unrolled.
#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub(super) lines: Lines,
    /// The first is the shader's own text.
    pub(super) sources: Vec<Source>,
}

impl Listing {
    pub fn text(&self) -> &str {
        self.lines.text()
    }

    /// A kernel's whole `text`. Each of the `parts` has its lines, perhaps renamed, from the given byte on.
    pub fn composed<'a>(text: &str, parts: impl Iterator<Item = (usize, &'a Self)>) -> Self {
        let generated = Place { source: 0, line: None };
        let lines =
            Lines { text: text.into(), places: vec![generated; text.lines().count()], is_open: false };
        let mut whole = Self { lines, sources: vec![Source::new("".into(), None)] };
        for (start, part) in parts {
            let (places, first) = (whole.adopt(part), text[..start].matches('\n').count());
            whole.lines.places.iter_mut().skip(first).zip(places).for_each(|(place, known)| *place = known);
        }
        whole
    }

    pub fn append(&mut self, other: &Self) {
        let places = self.adopt(other);
        self.lines.append(Lines { places, ..other.lines.clone() });
    }

    /// Adds the sources of `other`, and gives the places of its lines among this listing's sources.
    fn adopt(&mut self, other: &Self) -> Vec<Place> {
        let first = self.sources.len();
        self.sources.extend_from_slice(&other.sources);
        other.lines.places.iter().map(|place| Place { source: first + place.source, ..*place }).collect()
    }

    /// Whether the code has this word.
    pub fn mentions(&self, word: &str) -> bool {
        tokens::words(self.text()).any(|other| other == word)
    }

    /// The same listing, with each name for which `rename` gives another replaced.
    pub fn renamed(&self, rename: impl Fn(&str) -> Option<String>) -> Self {
        Self { lines: self.lines.renamed(rename), sources: self.sources.clone() }
    }

    /// An error at this byte of the text. One at no byte of it names the shader but no line.
    pub(super) fn error(&self, offset: Option<usize>, problem: impl Into<String>) -> Error {
        let before = offset.and_then(|offset| self.text().as_bytes().get(..offset));
        let line = before.map(|before| before.iter().filter(|&&byte| byte == b'\n').count());
        match line.and_then(|line| self.lines.places.get(line)) {
            Some(place) => self.sources[place.source].error(place.line, problem),
            None => self.sources[0].error(None, problem),
        }
    }
}

/// What is wrong at one place of a shader.
#[derive(Debug)]
pub(super) struct Fault {
    pub place: Place,
    pub problem: String,
}

impl Fault {
    pub fn new(place: Place, problem: impl Into<String>) -> Self {
        Self { place, problem: problem.into() }
    }

    pub fn into_error(self, sources: &[Source]) -> Error {
        sources[self.place.source].error(self.place.line, self.problem)
    }
}

//! Chooses the type that a buffer is declared as an array of.
//!
//! A GPU moves a vector in one instruction. A software driver moves every component of every lane
//! on its own, so there 64-bit components nearly halve the cost (the `arrays` benchmark).

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cell {
    /// One, two or four `u32`.
    Words(usize),
    Long,
    /// One word of a uniform buffer, whose elements must have four.
    Uniform,
}

impl Cell {
    /// The best cell for a buffer that is always accessed in aligned runs of `words`.
    pub fn for_runs_of(words: usize, prefers_longs: bool) -> Self {
        match words % 4 {
            0 | 2 if prefers_longs => Self::Long,
            0 => Self::Words(4),
            2 => Self::Words(2),
            _ => Self::Words(1),
        }
    }

    pub fn words(self) -> usize {
        match self {
            Self::Words(words) => words,
            Self::Long => 2,
            Self::Uniform => 1,
        }
    }

    pub fn wgsl(self) -> String {
        match self {
            Self::Words(1) => "u32".into(),
            Self::Words(words) => format!("vec{words}<u32>"),
            Self::Long => "u64".into(),
            Self::Uniform => "vec4<u32>".into(),
        }
    }

    /// The cell with this `index`.
    pub fn at(self, buffer: &str, index: &str) -> String {
        match self {
            Self::Uniform => format!("{buffer}[({index}) >> 2u][({index}) & 3u]"),
            _ => format!("{buffer}[{index}]"),
        }
    }

    /// Statements that put the words of run number `run` into `w0`, `w1`, …
    pub fn load(self, buffer: &str, run: &str, words: usize) -> String {
        let (size, cells) = (self.words(), words / self.words());
        let loads = (0..cells).map(|cell| {
            format!("let c{cell} = {}; ", self.at(buffer, &format!("{run} * {cells}u + {cell}u")))
        });
        let splits = (0..words).map(|word| {
            let (cell, part) = (word / size, word % size);
            match self {
                Self::Words(1) | Self::Uniform => format!("let w{word} = c{cell}; "),
                Self::Words(_) => format!("let w{word} = c{cell}[{part}]; "),
                Self::Long => format!("let w{word} = u32(c{cell} >> {}u); ", 32 * part),
            }
        });
        loads.chain(splits).collect()
    }

    /// Statements that store `words` as run number `run`.
    pub fn store(self, buffer: &str, run: &str, words: &[String]) -> String {
        let cells = words.len() / self.words();
        let store = |(cell, words): (usize, &[String])| {
            let value = match self {
                Self::Long => format!("u64({}) | (u64({}) << 32u)", words[0], words[1]),
                _ => format!("{}({})", self.wgsl(), words.join(", ")),
            };
            format!("{buffer}[{run} * {cells}u + {cell}u] = {value};\n")
        };
        words.chunks(self.words()).enumerate().map(store).collect()
    }
}

//! What a video's comment says that its format cannot, such as `spacing_mm=0.2,0.3 size=640x480 untimed`.

use std::fmt;

/// Starts the word with the spacing, as `x,y` in millimetres.
pub(super) const SPACING: &str = "spacing_mm=";
/// Overwrites [`SPACING`] in a file whose scale has changed, so it has the same length.
pub(super) const FORMER_SPACING: &str = "changed_mm=";
const SIZE: &str = "size=";
const UNTIMED: &str = "untimed";

#[derive(Default)]
pub(in crate::io) struct Comment {
    pub spacing: Option<[f64; 2]>,
    /// The width and height that the spacing holds for. Other tools copy a comment when they rescale a video.
    pub size: Option<[usize; 2]>,
    /// The frames had no times, and the video's rate is only there because players need one.
    pub is_untimed: bool,
}

impl Comment {
    /// Someone else's comment says nothing.
    pub(super) fn parse(text: &str) -> Self {
        fn pair<T: std::str::FromStr>(text: &str, separator: char) -> Option<[T; 2]> {
            let (x, y) = text.split_once(separator)?;
            Some([x.parse().ok()?, y.parse().ok()?])
        }
        let mut this = Self::default();
        for word in text.split(' ') {
            if let Some(steps) = word.strip_prefix(SPACING) {
                this.spacing = pair(steps, ',');
            } else if let Some(sides) = word.strip_prefix(SIZE) {
                this.size = pair(sides, 'x');
            } else if word == UNTIMED {
                this.is_untimed = true;
            } else if !word.starts_with(FORMER_SPACING) {
                return Self::default();
            }
        }
        this
    }
}

impl fmt::Display for Comment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [
            self.spacing.map(|[x, y]| format!("{SPACING}{x},{y}")),
            self.size.map(|[width, height]| format!("{SIZE}{width}x{height}")),
            self.is_untimed.then(|| UNTIMED.into()),
        ];
        f.write_str(&words.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

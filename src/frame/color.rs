//! A color that a user chooses.

/// An sRGB color.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Color(pub(crate) [u8; 3]);

impl Color {
    /// Black.
    pub const BLACK: Self = Self::rgb(0, 0, 0);
    /// White.
    pub const WHITE: Self = Self::rgb(255, 255, 255);

    /// The color with this red, green and blue.
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self([red, green, blue])
    }

    /// The color as one word for a kernel, with red in the low byte and a full alpha.
    pub fn word(self) -> u32 {
        u32::from_le_bytes([self.0[0], self.0[1], self.0[2], 255])
    }
}

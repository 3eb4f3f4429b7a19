//! Shaders that import others, and their errors.

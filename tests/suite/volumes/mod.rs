//! Volumes: making them, looking into them, and their size.

mod looking;

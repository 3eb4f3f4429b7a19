//! Sources, formats, sinks and kinds that a user's crate registers.

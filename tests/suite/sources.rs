//! Sources with parameters and several outputs.

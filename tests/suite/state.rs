//! State between frames and read-backs, as parts of a plan.

use super::choices;
use crate::{Input, Plan, Result};

choices! {
    /// One of an image's axes.
    pub enum Axis {
        /// Along a row.
        X,
        /// Down a column.
        Y,
        /// Through a volume's slices.
        Z,
    }
}

impl Axis {
    /// Its number, if the images at `input` have it.
    pub(in crate::nodes) fn of<K>(self, plan: &Plan, input: Input<K>) -> Result<usize> {
        if self as usize >= plan.spec(input)?.axes() {
            return Err(plan.mismatch(input, "a volume to work along z"));
        }
        Ok(self as usize)
    }
}

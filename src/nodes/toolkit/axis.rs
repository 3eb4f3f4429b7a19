use crate::{Input, Plan, Result, choices};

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
    /// The axis's number, from 0 for x. It is an error if the images at `input` lack the axis.
    pub fn of<K>(self, plan: &Plan, input: Input<K>) -> Result<usize> {
        if self as usize >= plan.spec(input)?.axes() {
            return Err(plan.mismatch(input, "a volume to work along z"));
        }
        Ok(self as usize)
    }
}

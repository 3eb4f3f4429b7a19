pub(in crate::nodes) use crate::Description as description;
pub(in crate::nodes) use crate::{choices, node};

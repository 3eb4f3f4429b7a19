pub(in crate::nodes) use crate::graph::Numbers;

//! Nodes that turn images into numbers.

mod region_properties;
mod region_sums;
mod statistics;
mod wide_statistics;

pub use region_properties::RegionProperties;
pub use statistics::{Statistics, StatisticsPorts};

//! Nodes that combine frames over time.

mod fold;
mod frame_difference;
mod m_mode;
mod moving_average;
mod persistence;
mod running_max;
pub(super) mod trace;

pub use frame_difference::FrameDifference;
pub use m_mode::MMode;
pub use moving_average::MovingAverage;
pub use persistence::Persistence;
pub use running_max::RunningMax;

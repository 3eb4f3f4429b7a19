//! Decides what every output may replace, and when.
//!
//! An output is a transaction. It grows under another name, and takes its own only when it is complete.
//! It replaces only what the user named, never an input, and never a whole with a part. No other module
//! renames a file into place.

mod claims;
mod keeper;
mod names;
mod numbered;
mod pattern;
mod replace;
mod staged;
mod transaction;
mod unfinished;

pub(crate) use claims::{Claim, Inputs, check_companion, check_folder, check_spares};
pub(crate) use keeper::Keeper;
#[cfg(feature = "cli")]
pub(crate) use names::is_taken;
#[cfg(feature = "window")]
pub(crate) use names::unused_name;
pub(crate) use names::{folder_of, resolved};
pub(crate) use numbered::Numbered;
pub(crate) use pattern::Pattern;
#[cfg(feature = "cli")]
pub(crate) use replace::exit_between_moves;
pub(crate) use replace::{Replacement, sync};
pub(crate) use staged::StagedFile;
pub(crate) use transaction::{Course, Transaction};
pub(crate) use unfinished::Unfinished;

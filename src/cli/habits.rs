//! Understands command lines that are typed as other programs have taught.

use std::ffi::OsString;
use std::path::Path;

use clap::CommandFactory;

use super::arguments::Command;
use crate::Error;
use crate::io::common_pattern;

/// Puts `run` before an input that comes without a command. A mere word is left for clap, which suggests a command.
pub(super) fn with_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_input = |first: &OsString| {
        let text = first.to_string_lossy();
        let is_command = text == "help" || Command::command().find_subcommand(first).is_some();
        let looks_like_one = text.contains(['.', '/', '\\', ':', '#', '*']) || Path::new(first).exists();
        !is_command && !text.starts_with('-') && looks_like_one
    };
    if arguments.get(1).is_some_and(is_input) {
        arguments.insert(1, "run".into());
    }
    arguments
}

/// The error for numbered files that stand where one input should, as after the shell has expanded `f_*.mhd`.
pub(super) fn expanded_wildcard(arguments: &[OsString]) -> Option<Error> {
    let [_, command, rest @ ..] = arguments else { return None };
    ["run", "info", "check", "graph"].iter().find(|known| command == **known)?;
    let is_file = |argument: &&OsString| Path::new(argument).is_file();
    let files: Vec<_> = rest.iter().skip_while(|argument| !is_file(argument)).take_while(is_file).collect();
    let pattern = common_pattern(&files).filter(|_| files.len() > 1)?;
    Some(Error::syntax(format!(
        "{} files were given where one input goes; for them as one recording write '{}', where `#` stands for the frame number, or for each by itself use `batch`",
        files.len(),
        pattern.display()
    )))
}

/// Turns FAST's `--name value` after one of its files into `--set name=value`.
pub(super) fn with_fast_variables(arguments: Vec<OsString>) -> Vec<OsString> {
    let command = Command::command();
    let own = arguments.get(1).and_then(|name| command.find_subcommand(name));
    let is_ours = |name: &str| {
        name == "help" || own.is_none_or(|own| own.get_arguments().any(|flag| flag.get_long() == Some(name)))
    };
    let is_fast =
        arguments.iter().any(|argument| argument.to_string_lossy().to_lowercase().ends_with(".fpl"));
    let (mut rest, mut changed) = (arguments.into_iter(), Vec::new());
    while let Some(argument) = rest.next() {
        let flag = argument.to_str().and_then(|text| text.strip_prefix("--"));
        match flag.filter(|flag| {
            is_fast && !flag.is_empty() && !is_ours(flag.split('=').next().unwrap_or_default())
        }) {
            Some(both) if both.contains('=') => changed.push(format!("--set={both}").into()),
            Some(name) if let Some(value) = rest.next() => {
                changed.push([format!("--set={name}=").into(), value].into_iter().collect())
            }
            _ => changed.push(argument),
        }
    }
    changed
}

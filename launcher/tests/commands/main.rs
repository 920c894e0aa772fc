//! The commands, run as a user runs them.

mod arguments;
mod endings;
mod joining;
mod streams;
mod support;
mod wrappers;

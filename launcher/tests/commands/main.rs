//! The commands, run as a user runs them.

mod arguments;
mod endings;
mod hosts;
mod joining;
mod streams;
mod support;
mod wrappers;

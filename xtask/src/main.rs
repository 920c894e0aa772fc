//! Generates, links and stages the installed prefix.

fn main() {}

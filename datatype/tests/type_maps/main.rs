//! Building, packing and counting, checked against a naive type map and against known answers.

mod examples;
mod model;
mod seeded;

//! MPI's objects as a Rust API.

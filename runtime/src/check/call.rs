//! The names of calls, for reports.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Which of a family of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Blocking,
    Nonblocking,
    Persistent,
}

/// As in `("Bcast", Nonblocking)` for `MPI_Ibcast`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call<'a>(pub &'a str, pub Form);

impl fmt::Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Call(family, Form::Blocking) => write!(f, "MPI_{family}"),
            Call(family, Form::Nonblocking) => write!(f, "MPI_I{}", family.to_lowercase()),
            Call(family, Form::Persistent) => write!(f, "MPI_{family}_init"),
        }
    }
}

//! Mistakes that some libraries let pass, and that programs built for them therefore make.
//!
//! | The mistake | What it is taken to mean |
//! |---|---|
//! | A rank's own block of a collective is sent from where it is received | `MPI_IN_PLACE` |
//! | Arithmetic or logic on `MPI_BYTE` | The same on `MPI_UNSIGNED_CHAR` |
//! | A resized copy of a committed type is used with no commit | It is committed |

use std::sync::atomic::{AtomicBool, Ordering};

static GRANTED: AtomicBool = AtomicBool::new(false);

/// Lets these mistakes pass from now on.
pub fn grant() {
    GRANTED.store(true, Ordering::Relaxed);
}

pub(crate) fn is_granted() -> bool {
    GRANTED.load(Ordering::Relaxed)
}

//! Collective algorithms, and the table that picks one.

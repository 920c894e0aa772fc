//! Moving frames to a peer process.

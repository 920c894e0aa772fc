//! Every algorithm against naive oracles, with many ranks on the simulated transport.

mod costs;
mod failures;
mod inter;
mod memory;
mod movement;
mod reduction;
mod world;

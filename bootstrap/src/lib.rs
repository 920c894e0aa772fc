//! How a process finds its job, and how processes of different jobs find each other.
//!
//! Every meeting starts at a [`Door`]: a Unix socket with no file, which admits the holders of its
//! [`Key`]. The launcher has one, and so has each [`Switchboard`], shared descriptor, port and
//! published name. Between hosts, a door is a TCP listener.
//!
//! What the launcher and the library must agree on lives here too: the [`settings`], lists of
//! hosts, the [`Board`] on which a blocked rank says why, and the [`ledger`] of a profile.

mod board;
mod call_name;
mod capacity;
mod door;
mod foreign;
pub mod hosts;
mod identity;
mod key;
pub mod ledger;
mod link;
mod membership;
pub mod names;
pub mod network;
mod placement;
mod port;
pub mod protocol;
mod service;
pub mod settings;
mod share;
mod spawn;
pub mod stall;
pub mod switchboard;

pub use board::Board;
pub use call_name::{CallName, NameCell};
pub use capacity::{Capacity, are_crowded};
pub use door::{Door, dial};
pub use identity::{JobId, Machine, ProcessId};
pub use key::Key;
pub use link::Link;
pub use membership::{Error, Membership, Result, join};
pub use placement::Placement;
pub use port::{Meeting, Port, PortName};
pub use share::{Offer, Ticket, fetch, share};
pub use switchboard::Switchboard;

//! What an engine is waiting for, for reports of a job that hangs.

use bootstrap::ProcessId;
use bootstrap::stall::{Role, Traffic};

use super::Engine;
use crate::request::Stage;
use crate::{Envelope, Pattern};

/// The most requests, and the most messages, that are listed.
const LISTED: usize = 64;

/// The first few requests that wait for a peer, and messages that wait for a request.
#[derive(Debug)]
pub struct Outstanding {
    /// What each request matches, and the receiver of a send.
    pub pending: Vec<(Role, Pattern, Option<ProcessId>)>,
    /// The unexpected messages.
    pub unmatched: Vec<Envelope>,
}

impl Engine {
    pub(crate) fn outstanding(&self) -> Outstanding {
        let requests = self.requests.iter().filter_map(|request| match request.stage {
            Stage::Posted => Some((Role::Receive, request.pattern, None)),
            Stage::Offered { to, .. } => Some((Role::Send, request.pattern, Some(to))),
            _ => None,
        });
        let probe = self.fruitless_probe.map(|pattern| (Role::Probe, pattern, None));
        Outstanding {
            pending: probe.into_iter().chain(requests).take(LISTED).collect(),
            unmatched: self.unexpected.iter().map(|(envelope, _)| envelope).take(LISTED).collect(),
        }
    }

    pub(crate) fn traffic(&self) -> Traffic {
        let counters = self.counters();
        Traffic {
            posted: counters.posted as u64,
            unexpected: counters.unexpected as u64,
            bytes_sent: counters.eager_bytes + counters.rendezvous_bytes + counters.notice_bytes,
            // A parcel counts as a frame that has not arrived, until it has.
            frames_sent: counters.frames_sent + self.parcels as u64,
            frames_received: counters.frames_consumed,
        }
    }
}

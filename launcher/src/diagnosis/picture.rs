//! A scene in words. Ranks that differ only in their peers and tags share one entry.

use bootstrap::protocol::Seat;
use bootstrap::stall::{Doubt, Role, Stall, Traffic, Transfer};

use super::Scene;
use super::scene::{State, comm_name, group, name_ranks, tag_name};
use super::symbols::Call;

/// The most entries in a picture, and lines in an entry.
const ENTRIES: usize = 12;
const DETAILS: usize = 4;

/// What the ranks of one entry have in common on one of its lines.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Detail {
    Transfer { what: &'static str, comm: String },
    Collective { comm: String },
}

/// One rank of an entry, and its transfer for each line.
type Row<'a> = (Seat, Vec<&'a Transfer>);

impl Scene {
    /// `headline`, and below it who waits for whom and the likely causes.
    pub fn picture(&self, headline: &str) -> String {
        let entries = group(self.ranks.iter().map(|(seat, state)| {
            let (doing, details) = match state {
                State::Free(doing) => ((*doing).into(), Vec::new()),
                State::Exited => ("exited".into(), Vec::new()),
                State::Blocked(calls, stall) => (name_calls(calls), details(stall)),
            };
            let (details, transfers): (Vec<_>, Vec<_>) = details.into_iter().unzip();
            ((doing, details), (*seat, transfers))
        }));
        let mut lines = vec![headline.to_owned()];
        for ((doing, details), rows) in entries.iter().take(ENTRIES) {
            lines.push(format!("  {}: {doing}", name_ranks(rows.iter().map(|row| row.0))));
            for (column, detail) in details.iter().enumerate().take(DETAILS) {
                lines.push(format!("    {}", self.name_detail(detail, rows, column)));
            }
            lines.extend((details.len() > DETAILS).then(|| "    and more".into()));
        }
        if entries.len() > ENTRIES {
            let rest = entries[ENTRIES..].iter().flat_map(|(_, rows)| rows).map(|row| row.0);
            lines.push(format!("  {}: elsewhere", name_ranks(rest)));
        }
        lines.extend(self.causes().iter().map(|cause| format!("  likely cause: {cause}")));
        lines.join("\n")
    }

    /// A line for each reason why the job might yet go on.
    pub fn doubts(&self) -> String {
        let doubts = self
            .blocked()
            .flat_map(|(seat, _, stall)| stall.doubts.iter().map(move |doubt| (*doubt, seat)));
        let line = |(doubt, seats)| {
            let reason = match doubt {
                Doubt::Thread => "another thread is alive",
                Doubt::Debugger => "a debugger is attached",
                Doubt::Timer => "a timer is set",
                Doubt::Port => "a port is open",
                Doubt::GeneralisedRequest => "a generalised request is pending",
                Doubt::Stranger => "a job of another launcher has been connected",
                Doubt::Network => "a message may still be on the network",
            };
            format!("\n  not certain: {reason} in {}", name_ranks(seats))
        };
        group(doubts).into_iter().map(line).collect()
    }

    /// A table of the queues and traffic of the blocked ranks.
    pub fn traffic(&self) -> String {
        let rows = group(self.blocked().map(|(seat, _, stall)| {
            let Traffic { posted, unexpected, bytes_sent, frames_sent, frames_received } =
                stall.traffic;
            ([posted, unexpected, bytes_sent, frames_sent, frames_received], seat)
        }));
        let line = |cells: [String; 5], who: &str| {
            format!("\n  {}  {who}", cells.map(|cell| format!("{cell:>12}")).concat())
        };
        let titles = ["receives", "unmatched", "bytes sent", "frames out", "frames in"];
        let titles = (!rows.is_empty()).then(|| line(titles.map(String::from), "of"));
        let rows = rows.into_iter().map(|(numbers, seats)| {
            line(numbers.map(|number| number.to_string()), &name_ranks(seats))
        });
        titles.into_iter().chain(rows).collect()
    }

    fn name_detail(&self, detail: &Detail, rows: &[Row], column: usize) -> String {
        let (what, comm) = match detail {
            Detail::Collective { comm } => return format!("collective on {comm}"),
            Detail::Transfer { what, comm } => (what, comm),
        };
        let ends: Vec<_> =
            rows.iter().map(|(seat, transfers)| (*seat, transfers[column])).collect();
        let first = ends[0].1;
        let same_tag = ends.iter().all(|(_, transfer)| transfer.tag == first.tag);
        let tag = if same_tag { tag_name(first) } else { "various tags".into() };
        format!("{what} {}, {tag}, on {comm}", self.name_peers(&ends))
    }

    /// Names the peers of several ranks: one for all, each rank's own, or a rule.
    fn name_peers(&self, ends: &[(Seat, &Transfer)]) -> String {
        /// The most ranks whose peers are listed one by one.
        const LISTED: usize = 4;
        let (seat, first) = ends[0];
        if ends.iter().all(|(_, transfer)| transfer.peer == first.peer) {
            return self.peer_name(first);
        }
        let size = self.ranks.iter().filter(|(other, _)| other.job == seat.job).count() as u32;
        let ahead = |&(own, transfer): &(Seat, &Transfer)| {
            let (peer, _) = self.peer(transfer)?;
            (peer.job == seat.job && own.job == seat.job)
                .then(|| (size + peer.rank - own.rank) % size)
        };
        let step = ahead(&ends[0]).filter(|&step| ends.iter().all(|end| ahead(end) == Some(step)));
        match step.filter(|_| ends.len() > LISTED) {
            Some(step) if step <= size / 2 => format!("its own rank + {step} (mod {size})"),
            Some(step) => format!("its own rank - {} (mod {size})", size - step),
            None => {
                let peers = ends.iter().take(LISTED).map(|(_, transfer)| self.peer_name(transfer));
                let more = if ends.len() > LISTED { ", ..." } else { "" };
                format!("{}{more} respectively", peers.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

fn name_calls(calls: &[Call]) -> String {
    calls.iter().map(Call::to_string).collect::<Vec<_>>().join(", and a thread ")
}

/// One more than an entry shows, if there are that many.
fn details(stall: &Stall) -> Vec<(Detail, &Transfer)> {
    let pending = stall.pending.iter().filter(|transfer| transfer.comm.is_some()).map(|transfer| {
        let what = match transfer.role {
            Role::Send => "send to",
            Role::Receive => "receive from",
            Role::Probe => "probe for",
        };
        (what, transfer)
    });
    let unmatched = stall.unmatched.iter().map(|transfer| ("unmatched message from", transfer));
    let mut details = Vec::<(Detail, &Transfer)>::new();
    for (what, transfer) in pending.chain(unmatched) {
        let comm = comm_name(transfer);
        if !transfer.is_collective {
            details.push((Detail::Transfer { what, comm }, transfer));
        } else if let detail = (Detail::Collective { comm })
            && details.iter().all(|(known, _)| *known != detail)
        {
            details.push((detail, transfer));
        }
    }
    details.truncate(DETAILS + 1);
    details
}

//! Before a collective runs, its members compare what they were asked to do.
//!
//! They do so in the rounds of a dissemination barrier, so none goes on unless all agree. Where
//! each pair has a signature of its own, one more round follows the way of the data.

use std::collections::VecDeque;

use coll::{Buffer, Edge, Schedule};
use datatype::Cursor;
use pml::{
    Channel, Context, Engine, Envelope, Mode, Pattern, ProcessId, RequestId, Route, Step, Task,
};
use serde::{Deserialize, Serialize};

use super::call::{Call, Form};
use super::signature::Signature;
use super::{Site, name_comm, name_process, report_and_stop};
use crate::{Op, Root};

/// More than a statement takes.
const STATEMENT_ROOM: usize = 192;

/// Far from the tags of a collective that a member might call in the place of the audit.
const FIRST_TAG: i32 = 1 << 30;

/// One rank's arguments to a collective, as far as they must agree with those of others.
#[derive(Default)]
pub struct Terms {
    family: &'static str,
    root: Option<Root>,
    op: Option<&'static str>,
    each: Option<Signature>,
    /// Each with its peer and its label.
    outgoing: Vec<(u32, i32, Signature)>,
    incoming: Vec<(u32, i32, Signature)>,
}

impl Terms {
    pub fn of(family: &'static str) -> Self {
        Self { family, ..Self::default() }
    }

    pub fn root(self, root: Root) -> Self {
        Self { root: Some(root), ..self }
    }

    pub fn op(self, op: Option<&Op>) -> Self {
        let name = |op: &Op| op.builtin().map_or("a user's operation", |builtin| builtin.name());
        Self { op: op.map(name), ..self }
    }

    /// All members that have data have this signature.
    pub fn each(self, data: Option<Buffer>) -> Self {
        Self { each: data.map(Signature::from), ..self }
    }

    pub fn sends<'a>(mut self, edges: impl IntoIterator<Item = impl Into<Edge<'a>>>) -> Self {
        self.outgoing.extend(edges.into_iter().map(|edge| summarise(edge.into())));
        self
    }

    pub fn receives<'a>(mut self, edges: impl IntoIterator<Item = impl Into<Edge<'a>>>) -> Self {
        self.incoming.extend(edges.into_iter().map(|edge| summarise(edge.into())));
        self
    }
}

fn summarise(Edge { peer, label, block }: Edge) -> (u32, i32, Signature) {
    (peer, label, block.into())
}

/// What one member tells another.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Statement<'a> {
    by: ProcessId,
    #[serde(borrow)]
    call: Call<'a>,
    /// With its rank in its group.
    root: Option<(ProcessId, u32)>,
    op: Option<&'a str>,
    data: Option<Signature>,
}

impl Statement<'_> {
    /// What differs, and how it is on their side and on ours.
    fn difference(&self, theirs: &Statement) -> Option<(&'static str, [String; 2])> {
        let both = [theirs, self];
        if self.call != theirs.call {
            return Some(("kind", both.map(|_| String::new())));
        }
        if let [Some(one), Some(other)] = both.map(|it| it.root)
            && one != other
        {
            return Some(("root", [one, other].map(|(_, rank)| format!(" with root {rank}"))));
        }
        if let [Some(one), Some(other)] = both.map(|it| it.op)
            && one != other
        {
            return Some(("operation", [one, other].map(|op| format!(" with {op}"))));
        }
        let [Some(one), Some(other)] = both.map(|it| it.data) else { return None };
        let describe = || [one, other].map(|data| format!(" with {data}"));
        (!one.agrees_with(&other)).then(|| ("type signature", describe()))
    }
}

#[derive(Default)]
struct Round {
    sends: Vec<(Route, Statement<'static>)>,
    /// Each with what we would have said.
    receives: Vec<(Pattern, Statement<'static>)>,
}

/// A statement on its way in or out.
struct Letter {
    request: RequestId,
    bytes: Box<[u8]>,
    ours: Option<Statement<'static>>,
}

/// A collective that starts with its audit.
pub struct Audited {
    comm: Context,
    site: Site,
    rounds: VecDeque<Round>,
    letters: VecDeque<Letter>,
    schedule: Option<Schedule>,
}

impl Audited {
    /// Takes a context of `channel`. Without a schedule it is the audit alone.
    pub fn new(channel: &Channel, terms: Terms, form: Form, schedule: Option<Schedule>) -> Self {
        let (context, by) = (channel.next_context(), channel.group().process(channel.rank()));
        let root = terms.root.and_then(|root| match root {
            Root::Rank(rank) => Some((channel.peers().process(rank), rank)),
            Root::Here => Some((by, channel.rank())),
            Root::Null => None,
        });
        let own =
            Statement { by, call: Call(terms.family, form), root, op: terms.op, data: terms.each };
        let mut rounds = dissemination(channel, context, own);
        let (context, about) = (context.derive(0), |data| Statement { data: Some(data), ..own });
        let send = |(peer, label, data)| (channel.route_in(context, peer, label), about(data));
        let receive =
            |(peer, label, data)| (Pattern::new(context, Some(peer), Some(label)), about(data));
        rounds.push_back(Round {
            sends: terms.outgoing.into_iter().map(send).collect(),
            receives: terms.incoming.into_iter().map(receive).collect(),
        });
        let site = if form == Form::Nonblocking { Site::Unknown } else { Site::Here };
        Self { comm: channel.context(), site, rounds, letters: VecDeque::new(), schedule }
    }

    fn post(&mut self, engine: &mut Engine, Round { sends, receives }: Round) {
        for (pattern, ours) in receives {
            let mut bytes: Box<[u8]> = Box::new([0; STATEMENT_ROOM]);
            // SAFETY: the letter keeps the bytes where they are until the request is done.
            let request =
                engine.irecv(pattern, unsafe { Cursor::bytes(bytes.as_mut_ptr(), bytes.len()) });
            self.letters.push_back(Letter { request, bytes, ours: Some(ours) });
        }
        for (route, statement) in sends {
            let mut bytes: Box<[u8]> =
                postcard::to_stdvec(&statement).expect("it is plain data").into();
            // SAFETY: as above.
            let data = unsafe { Cursor::bytes(bytes.as_mut_ptr(), bytes.len()) };
            let request = engine.isend(route, data, Mode::Standard);
            self.letters.push_back(Letter { request, bytes, ours: None });
        }
    }

    fn compare(&self, ours: &Statement, theirs: &[u8]) {
        let theirs: Statement =
            postcard::from_bytes(theirs).expect("a peer sent a statement of ours");
        if let Some((what, [there, here])) = ours.difference(&theirs) {
            let side = |it: &Statement, detail| {
                format!("{} calls {}{detail}", name_process(it.by), it.call)
            };
            let (comm, there, here) =
                (name_comm(self.comm), side(&theirs, there), side(ours, here));
            report_and_stop(
                self.site,
                format!("collectives on {comm} differ in {what}: {there}, but {here}"),
            );
        }
    }
}

/// The rounds of a barrier over both groups of `channel`.
fn dissemination(channel: &Channel, context: Context, own: Statement<'static>) -> VecDeque<Round> {
    let (ours, theirs) = (channel.group(), channel.is_inter().then(|| channel.peers()));
    let (first, second, place) = match theirs {
        Some(theirs) if theirs.process(0) < ours.process(0) => {
            (theirs, ours, theirs.size() + channel.rank())
        }
        _ => (ours, channel.peers(), channel.rank()),
    };
    let size = ours.size() + theirs.map_or(0, |theirs| theirs.size());
    let member = |place: u32| match (place % size).checked_sub(first.size()) {
        None => (first, place % size),
        Some(rank) => (second, rank),
    };
    let round = |number: i32| {
        let (tag, hop) = (FIRST_TAG + number, 1 << number);
        let ((group, ahead), (_, behind)) = (member(place + hop), member(place + size - hop));
        let envelope = Envelope { context, source: channel.rank(), tag };
        Round {
            sends: vec![(Route { to: group.process(ahead), envelope }, own)],
            receives: vec![(Pattern::new(context, Some(behind), Some(tag)), own)],
        }
    };
    (0..).take_while(|number| 1 << number < size).map(round).collect()
}

impl Task for Audited {
    fn advance(&mut self, engine: &mut Engine) -> Step {
        loop {
            while let Some(Letter { request, bytes, ours }) = self.letters.front() {
                if engine.take(*request).is_none() {
                    return Step::Await(*request);
                }
                ours.inspect(|ours| self.compare(ours, bytes));
                self.letters.pop_front();
            }
            match (self.rounds.pop_front(), &mut self.schedule) {
                (Some(round), _) => self.post(engine, round),
                (None, Some(schedule)) => return schedule.advance(engine),
                (None, None) => return Step::Done(pml::Status::default()),
            }
        }
    }

    fn call_out(&mut self) {
        self.schedule.iter_mut().for_each(Schedule::call_out);
    }
}

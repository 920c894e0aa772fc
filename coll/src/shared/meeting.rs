//! The barrier that all of a huddle's collectives are made of.
//!
//! Whatever any member wrote before it, all can read after it. A meeting also reduces a short
//! vector, and compares the members' terms, so that all learn of a mistake at the same step.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use pml::{Failure, Pml};

use super::desk::Note;
use super::tiers::Tiers;
use super::{Huddle, Operands};
use crate::Error;

/// A rank that always comes last never waits, and yet its other operations must move on.
const MEETINGS_PER_POLL: u64 = 16;

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Barrier,
    Bcast,
    Allgather,
    Alltoall,
    Reduce,
    Allreduce,
    ReduceScatter,
}

/// What the members of a meeting must agree on: the collective, its root, and its bytes. Two
/// more bits say whether any of them lends its buffer, and whether any does not.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Terms(u64);

impl Terms {
    const BARRIER: Self = Self::new(Purpose::Barrier, 0, 0);
    const CONFLICT: Self = Self(u64::MAX);
    const LENGTH_BITS: u32 = 46;
    const LENDS: u64 = 1 << 62;
    const WITHHOLDS: u64 = 1 << 63;
    const BINDING: u64 = !(Self::LENDS | Self::WITHHOLDS);

    #[inline(always)]
    pub const fn new(purpose: Purpose, root: u32, len: usize) -> Self {
        let kind = (root as u64) << 3 | purpose as u64;
        Self(Self::WITHHOLDS | kind << Self::LENGTH_BITS ^ len as u64)
    }

    #[inline(always)]
    fn with(self, note: &Note) -> Self {
        let other = note.terms.load(Relaxed);
        if (self.0 ^ other) & Self::BINDING == 0 { Self(self.0 | other) } else { Self::CONFLICT }
    }
}

impl Note {
    #[inline(always)]
    fn post(&self, meeting: u64, terms: Terms) {
        self.terms.store(terms.0, Relaxed);
        // Pairs with the load in `is_posted`.
        self.stamp.store(meeting, Release);
    }

    #[inline(always)]
    fn is_posted(&self, meeting: u64) -> bool {
        self.stamp.load(Acquire) == meeting
    }

    #[inline(always)]
    fn wait(&self, pml: &Pml, meeting: u64) {
        if !self.is_posted(meeting) {
            self.wait_in_engine(pml, meeting);
        }
    }

    #[inline(never)]
    fn wait_in_engine(&self, pml: &Pml, meeting: u64) {
        pml.wait_until(|_| self.is_posted(meeting).then_some(()));
    }
}

/// The vector that a meeting reduces, if any. It fits in a note, and its buffers are valid
/// throughout.
#[derive(Clone, Copy)]
struct Agenda<'a>(Option<&'a Operands>);

impl Agenda<'_> {
    /// # Safety
    /// Both places are the operands' buffers, or notes that this rank may use now.
    #[inline(always)]
    unsafe fn copy(
        self,
        from: impl FnOnce(&Operands) -> *const u8,
        to: impl FnOnce(&Operands) -> *mut u8,
    ) {
        if let Some(operands) = self.0 {
            // SAFETY: the caller names the buffers, or notes that it may use now.
            unsafe { os::bytes::copy(from(operands), to(operands), operands.len) };
        }
    }

    /// # Safety
    /// As for [`Self::copy`].
    #[inline(always)]
    unsafe fn combine(self, left: *const u8, right: &Note, out: *mut u8) {
        if let Some(operands) = self.0 {
            // SAFETY: as in `copy`.
            unsafe { operands.combine(left, right.bytes(), out, operands.len) };
        }
    }

    #[inline(always)]
    fn output(self) -> *mut u8 {
        self.0.map_or(std::ptr::null_mut(), |operands| operands.output)
    }
}

impl Huddle {
    /// `MPI_Barrier`.
    pub fn barrier(&self, pml: &Pml) -> Result<(), Failure> {
        self.meet(pml, Terms::BARRIER)
    }

    /// The bytes of this rank's report are left as they are, for all to read.
    pub(super) fn meet(&self, pml: &Pml, terms: Terms) -> Result<(), Failure> {
        loop {
            // SAFETY: there are no buffers.
            let agreed = unsafe { self.hold(pml, terms, Agenda(None)) }?;
            // A member that came to lend has yet to write its data.
            if agreed.0 & Terms::LENDS == 0 {
                return Ok(());
            }
        }
    }

    /// Meets, and returns whether every member `lends`.
    pub(super) fn meet_to_lend(
        &self,
        pml: &Pml,
        terms: Terms,
        lends: bool,
    ) -> Result<bool, Failure> {
        let terms = if lends { Terms(terms.0 & Terms::BINDING | Terms::LENDS) } else { terms };
        // SAFETY: there are no buffers.
        Ok(unsafe { self.hold(pml, terms, Agenda(None)) }?.0 & Terms::WITHHOLDS == 0)
    }

    #[inline(always)]
    pub(super) fn next_meeting(&self) -> u64 {
        self.meeting.load(Relaxed) + 1
    }

    /// Meets, and gives every member the reduction of all inputs.
    ///
    /// # Safety
    /// The operands are valid, and fit in a note.
    pub(super) unsafe fn meet_to_reduce(
        &self,
        pml: &Pml,
        terms: Terms,
        operands: &Operands,
    ) -> Result<(), Failure> {
        // SAFETY: the caller's.
        unsafe { self.hold(pml, terms, Agenda(Some(operands))) }.map(drop)
    }

    /// # Safety
    /// The agenda's operands keep to the crate's rules.
    #[inline(always)]
    unsafe fn hold(&self, pml: &Pml, terms: Terms, agenda: Agenda) -> Result<Terms, Failure> {
        let meeting = self.next_meeting();
        self.meeting.store(meeting, Relaxed);
        os::jitter::point();
        let report = self.head(self.me).report(meeting);
        // SAFETY: everyone came to the last meeting, and so has finished with the reports of the
        // one before.
        let agreed = unsafe {
            agenda.copy(|it| it.input, |_| report.bytes());
            match &self.tiers {
                Some(tiers) => self.hold_in_tiers(pml, tiers, meeting, terms, agenda),
                None => self.hold_in_a_crowd(pml, meeting, terms, agenda),
            }
        };
        os::jitter::point();
        if meeting.is_multiple_of(MEETINGS_PER_POLL) {
            pml.catch_up();
        }
        if agreed == Terms::CONFLICT { Err(self.disagreement(terms)) } else { Ok(agreed) }
    }

    /// # Safety
    /// As for [`Self::hold`].
    #[inline(always)]
    unsafe fn hold_in_tiers(
        &self,
        pml: &Pml,
        tiers: &Tiers,
        meeting: u64,
        mut terms: Terms,
        agenda: Agenda,
    ) -> Terms {
        let own = self.head(self.me);
        let report_of = |rank| {
            let report = self.head(rank).report(meeting);
            report.wait(pml, meeting);
            report
        };
        // SAFETY: a note is read only once it is posted, and ours are written only before that. Our
        // children have reported, and so have finished with the last verdict.
        unsafe {
            let partial = own.report(meeting);
            for report in tiers.children.iter().copied().map(report_of) {
                agenda.combine(partial.bytes(), report, partial.bytes());
                terms = terms.with(report);
            }
            partial.post(meeting, terms);
            own.report(meeting + 1).reclaim(agenda.0.map_or(0, |it| it.len));
            if let Some(parent) = tiers.parent {
                self.desks.wake([parent]);
                let verdict = &self.head(parent).verdict;
                verdict.wait(pml, meeting);
                agenda.copy(|_| verdict.bytes(), |it| it.output);
                terms = terms.with(verdict);
            } else {
                let first = report_of(0);
                let mut left = first.bytes();
                terms = terms.with(first);
                for report in tiers.summit[1..].iter().copied().map(report_of) {
                    agenda.combine(left, report, agenda.output());
                    (left, terms) = (agenda.output(), terms.with(report));
                }
                // A sleeper had nothing to gain earlier, and the fence would have held up our own
                // reading.
                self.desks.wake(tiers.summit.iter().copied());
            }
            if !tiers.children.is_empty() {
                agenda.copy(|it| it.output, |_| own.verdict.bytes());
                own.verdict.post(meeting, terms);
                self.desks.wake(tiers.children.iter().copied());
            }
        }
        terms
    }

    /// The last to come does the work and lets everyone go, so each rank needs a CPU just once.
    ///
    /// From `MPI_Barrier` it has rank 0 go first, which is usually the one that the others will next
    /// wait for. Among 8 ranks on two Zen 3 cores that makes the barrier a fifth slower, and a
    /// short broadcast or scatter after it four times as fast.
    ///
    /// # Safety
    /// As for [`Self::hold`].
    #[inline(never)]
    unsafe fn hold_in_a_crowd(
        &self,
        pml: &Pml,
        meeting: u64,
        mut terms: Terms,
        agenda: Agenda,
    ) -> Terms {
        let (keeper, report_of) = (self.head(0), |rank| self.head(rank).report(meeting));
        let verdict = &keeper.verdict;
        let release = |terms| {
            verdict.post(meeting, terms);
            os::jitter::point();
            self.desks.wake(self.others());
        };
        report_of(self.me).post(meeting, terms);
        // Each increment pairs with all later ones, so the last rank sees what every other has
        // written.
        if keeper.arrivals.fetch_add(1, AcqRel) + 1 == self.size {
            keeper.arrivals.store(0, Relaxed);
            let mut left = report_of(0).bytes();
            terms = terms.with(report_of(0));
            for report in (1..self.size).map(report_of) {
                // SAFETY: all have reported, and so have finished with the last verdict.
                unsafe { agenda.combine(left, report, verdict.bytes()) };
                (left, terms) = (verdict.bytes(), terms.with(report));
            }
            if terms == Terms::BARRIER && self.me != 0 {
                // Pairs with the load below.
                keeper.cue.store(meeting, Release);
                self.desks.wake([0]);
            } else {
                release(terms);
            }
        } else if terms == Terms::BARRIER && self.me == 0 {
            let is_cued = || keeper.cue.load(Acquire) == meeting;
            pml.wait_until(|_| (is_cued() || verdict.is_posted(meeting)).then_some(()));
            if is_cued() {
                release(terms);
            }
        }
        verdict.wait(pml, meeting);
        // SAFETY: the verdict stands until we have come to the next meeting.
        unsafe { agenda.copy(|_| verdict.bytes(), |it| it.output) };
        terms.with(verdict)
    }

    #[cold]
    fn disagreement(&self, terms: Terms) -> Failure {
        // Some members may have begun a turn, and others not.
        self.turn.store(0, Relaxed);
        Arc::new(Error::Disagreement { bytes: (terms.0 % (1 << Terms::LENGTH_BITS)) as usize })
    }

    /// A leader reports only after its children, which have higher ranks. So the last rank that has
    /// not reported has not come.
    pub(super) fn absentee(&self) -> Option<u32> {
        let meeting = self.meeting.load(Relaxed);
        let is_behind = |rank: &u32| self.head(*rank).report(meeting).stamp.load(Relaxed) < meeting;
        (0..self.size).rfind(is_behind)
    }
}

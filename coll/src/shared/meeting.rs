//! The barrier that all of a huddle's collectives are made of.
//!
//! Whatever any member wrote before it, all can read after it. A meeting also reduces a short
//! vector, and compares the members' terms.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use pml::{Failure, Pml};

use super::note::{PREVIEWS, Preview};
use super::terms::Terms;
use super::tiers::Tiers;
use super::{Huddle, Operands};
use crate::Error;

/// A rank that always comes last never waits, and yet its other operations must move on.
const MEETINGS_PER_POLL: u64 = 16;

/// What a meeting carries.
#[derive(Clone, Copy, Default)]
struct Agenda<'a> {
    /// The bytes in each report. They fit in a note.
    len: usize,
    /// If they are a vector to reduce, its buffers, which have that length and stay valid.
    operands: Option<&'a Operands>,
}

/// A report that has been posted.
struct Reading {
    terms: Terms,
    bytes: *const u8,
    /// The previews from this one on are known to have been posted too.
    first_preview: usize,
}

/// How a meeting has ended for one member.
struct Ending {
    terms: Terms,
    /// The previews from this one on are known to have been posted by every member.
    first_preview: usize,
}

impl Agenda<'_> {
    /// # Safety
    /// Both places are the operands' buffers, or notes that this rank may use now.
    #[inline(always)]
    unsafe fn copy(
        self,
        from: impl FnOnce(&Operands) -> *const u8,
        to: impl FnOnce(&Operands) -> *mut u8,
    ) {
        if let Some(operands) = self.operands {
            // SAFETY: the caller names the buffers, or notes that it may use now.
            unsafe { os::bytes::copy(from(operands), to(operands), operands.len) };
        }
    }

    /// # Safety
    /// As for [`Self::copy`].
    #[inline(always)]
    unsafe fn combine(self, left: *const u8, right: *const u8, out: *mut u8) {
        if let Some(operands) = self.operands {
            // SAFETY: as in `copy`.
            unsafe { operands.combine(left, right, out, operands.len) };
        }
    }

    #[inline(always)]
    fn output(self) -> *mut u8 {
        self.operands.map_or(std::ptr::null_mut(), |operands| operands.output)
    }
}

impl Huddle {
    /// `MPI_Barrier`.
    pub fn barrier(&self, pml: &Pml) -> Result<(), Failure> {
        self.meet(pml, Terms::BARRIER)
    }

    pub(super) fn meet(&self, pml: &Pml, terms: Terms) -> Result<(), Failure> {
        // A member that came to lend has yet to write its data.
        // SAFETY: there are no buffers.
        while unsafe { self.hold(pml, terms, Agenda::default()) }?.terms.does_any_lend() {}
        Ok(())
    }

    /// Meets with `len` bytes that this rank has put in its report, for all to read. Returns the
    /// preview to read them in instead, if any. They are too few for any member to lend.
    pub(super) fn meet_to_share(
        &self,
        pml: &Pml,
        terms: Terms,
        len: usize,
    ) -> Result<Option<usize>, Failure> {
        // SAFETY: there are no buffers.
        let ending = unsafe { self.hold(pml, terms, Agenda { len, operands: None }) }?;
        Ok(Some(ending.first_preview).filter(|&it| it < PREVIEWS && Preview::holds(len)))
    }

    /// Meets, and returns whether every member `lends`.
    pub(super) fn meet_to_lend(
        &self,
        pml: &Pml,
        terms: Terms,
        lends: bool,
    ) -> Result<bool, Failure> {
        let terms = if lends { terms.lending() } else { terms };
        // SAFETY: there are no buffers.
        Ok(unsafe { self.hold(pml, terms, Agenda::default()) }?.terms.do_all_lend())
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
        let agenda = Agenda { len: operands.len, operands: Some(operands) };
        // SAFETY: the caller's.
        unsafe { self.hold(pml, terms, agenda) }.map(drop)
    }

    /// # Safety
    /// The agenda is as its fields say.
    #[inline(always)]
    unsafe fn hold(&self, pml: &Pml, terms: Terms, agenda: Agenda) -> Result<Ending, Failure> {
        let meeting = self.next_meeting();
        self.meeting.store(meeting, Relaxed);
        os::jitter::point();
        let report = self.head(self.me).report(meeting);
        // SAFETY: everyone came to the last meeting, and so has finished with the reports of the
        // one before.
        let ending = unsafe {
            agenda.copy(|it| it.input, |_| report.bytes());
            match &self.tiers {
                Some(tiers) => self.hold_in_tiers(pml, tiers, meeting, terms, agenda),
                None => Ending {
                    terms: self.hold_in_a_crowd(pml, meeting, terms, agenda),
                    first_preview: PREVIEWS,
                },
            }
        };
        os::jitter::point();
        if meeting.is_multiple_of(MEETINGS_PER_POLL) {
            pml.catch_up();
        }
        if ending.terms == Terms::CONFLICT { Err(self.disagreement(terms)) } else { Ok(ending) }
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
    ) -> Ending {
        let own = self.head(self.me);
        let mut first_preview = PREVIEWS;
        // SAFETY: a note is read only once it is posted, and ours are written only before that. Our
        // children have reported, and so have finished with the last verdict.
        unsafe {
            let partial = own.report(meeting);
            for &child in &tiers.children {
                let report = self.await_report(pml, child, meeting, agenda.len);
                agenda.combine(partial.bytes(), report.bytes, partial.bytes());
                terms = terms.with(report.terms);
            }
            partial.post_with(own.previews(meeting), meeting, terms, agenda.len);
            own.report(meeting + 1).reclaim(agenda.len);
            own.previews(meeting + 1).iter().for_each(|preview| preview.reclaim(0));
            if let Some(parent) = tiers.parent {
                self.desks.wake([parent]);
                let verdict = &self.head(parent).verdict;
                verdict.wait(pml, meeting);
                agenda.copy(|_| verdict.bytes(), |it| it.output);
                terms = terms.with(verdict.terms());
            } else {
                let first = self.await_report(pml, 0, meeting, agenda.len);
                let mut left = first.bytes;
                terms = terms.with(first.terms);
                if tiers.summit.len() == self.size as usize {
                    first_preview = first.first_preview;
                }
                for &member in &tiers.summit[1..] {
                    let report = self.await_report(pml, member, meeting, agenda.len);
                    agenda.combine(left, report.bytes, agenda.output());
                    (left, terms) = (agenda.output(), terms.with(report.terms));
                    first_preview = first_preview.max(report.first_preview);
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
        Ending { terms, first_preview }
    }

    /// Waits for a member's report of `len` bytes. If that is ours, it has been posted.
    #[inline(always)]
    fn await_report(&self, pml: &Pml, rank: u32, meeting: u64, len: usize) -> Reading {
        let (head, is_ours) = (self.head(rank), rank == self.me);
        let report = head.report(meeting);
        if !is_ours {
            for (look, preview) in head.previews(meeting).iter().enumerate() {
                if preview.is_posted(meeting) {
                    let bytes = if Preview::holds(len) { preview.bytes() } else { report.bytes() };
                    return Reading { terms: preview.terms(), bytes, first_preview: look };
                }
                // Or the CPU would guess this way, and take the next line at once.
                os::cache::finish_loads();
            }
            report.wait(pml, meeting);
        }
        let first_preview = if is_ours { 0 } else { PREVIEWS };
        Reading { terms: report.terms(), bytes: report.bytes(), first_preview }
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
            terms = terms.with(report_of(0).terms());
            for report in (1..self.size).map(report_of) {
                // SAFETY: all have reported, and so have finished with the last verdict.
                unsafe { agenda.combine(left, report.bytes(), verdict.bytes()) };
                (left, terms) = (verdict.bytes(), terms.with(report.terms()));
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
        terms.with(verdict.terms())
    }

    #[cold]
    fn disagreement(&self, terms: Terms) -> Failure {
        // Some members may have begun a turn, and others not.
        self.turn.store(0, Relaxed);
        Arc::new(Error::Disagreement { bytes: terms.bytes() })
    }

    /// A leader reports only after its children, which have higher ranks. So the last rank that has
    /// not reported has not come.
    pub(super) fn absentee(&self) -> Option<u32> {
        let meeting = self.meeting.load(Relaxed);
        let is_behind = |rank: &u32| self.head(*rank).report(meeting).latest() < meeting;
        (0..self.size).rfind(is_behind)
    }
}

//! What a table of algorithms is made of, and how it is consulted.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use pml::{Channel, Hosts};

use crate::plan::Plan;

/// The conditions under which an algorithm is the best one.
#[derive(Clone, Copy)]
pub(super) struct Rule<A> {
    algorithm: A,
    most_bytes: usize,
    most_bytes_per_rank: Option<usize>,
    most_ranks: u32,
    crowded_only: bool,
    skip_powers_of_two: bool,
}

pub(super) const fn pick<A>(algorithm: A) -> Rule<A> {
    Rule {
        algorithm,
        most_bytes: usize::MAX,
        most_bytes_per_rank: None,
        most_ranks: u32::MAX,
        crowded_only: false,
        skip_powers_of_two: false,
    }
}

impl<A: Copy> Rule<A> {
    pub(super) const fn up_to(self, most_bytes: usize) -> Self {
        Rule { most_bytes, ..self }
    }

    pub(super) const fn up_to_per_rank(self, bytes: usize) -> Self {
        Rule { most_bytes_per_rank: Some(bytes), ..self }
    }

    pub(super) const fn up_to_ranks(self, most_ranks: u32) -> Self {
        Rule { most_ranks, ..self }
    }

    pub(super) const fn if_crowded(self) -> Self {
        Rule { crowded_only: true, ..self }
    }

    pub(super) const fn unless_power_of_two(self) -> Self {
        Rule { skip_powers_of_two: true, ..self }
    }

    #[inline(always)]
    fn holds(&self, size: u32, is_crowded: impl FnOnce() -> bool, bytes: usize) -> bool {
        bytes <= self.most_bytes
            && self.most_bytes_per_rank.is_none_or(|most| bytes <= most * size as usize)
            && size <= self.most_ranks
            && (!self.crowded_only || is_crowded())
            && !(self.skip_powers_of_two && size.is_power_of_two())
    }
}

/// It is a loop because `Iterator::find` would stay a call, which reads the rules from memory.
#[inline(always)]
fn first_that_holds<A: Copy>(
    rules: &[Rule<A>],
    size: u32,
    is_crowded: impl Fn() -> bool,
    bytes: usize,
    allowed: impl Fn(A) -> bool,
) -> Option<A> {
    for rule in rules {
        if rule.holds(size, &is_crowded, bytes) && allowed(rule.algorithm) {
            return Some(rule.algorithm);
        }
    }
    None
}

/// What carries a blocking collective whose members could form a huddle.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Medium {
    Messages,
    Memory,
    /// Unless it is forced, it serves only a huddle that stands: forming one would hold the root.
    Bulletin,
}

/// The algorithms of one collective. Each table is a constant, so that its rules compile to a few
/// comparisons.
pub(crate) struct Table<A: 'static> {
    pub(super) collective: &'static str,
    pub(super) algorithms: &'static [(&'static str, A)],
    /// The first that holds wins, and the last always holds.
    rules: &'static [Rule<A>],
    /// The same for the medium. There are none if the collective has no form in shared memory.
    pub(super) media: &'static [Rule<Medium>],
    /// An index into `algorithms` followed by [`Self::forms_in_memory`], or the greatest when the
    /// rules decide.
    pub(super) forced: &'static AtomicU8,
}

/// Declares a static for one table's [`Table::forced`].
macro_rules! unforced {
    () => {{
        static FORCED: std::sync::atomic::AtomicU8 = std::sync::atomic::AtomicU8::new(u8::MAX);
        &FORCED
    }};
}
pub(super) use unforced;

impl<A: Copy> Table<A> {
    pub(super) const fn new(
        name: &'static str,
        forced: &'static AtomicU8,
        algorithms: &'static [(&'static str, A)],
        rules: &'static [Rule<A>],
    ) -> Self {
        Table { collective: name, algorithms, rules, media: &[], forced }
    }

    pub(super) const fn with_media(self, media: &'static [Rule<Medium>]) -> Self {
        Table { media, ..self }
    }

    /// The media other than messages that it has, with their names.
    pub(super) fn forms_in_memory(&self) -> impl Iterator<Item = (&'static str, Medium)> {
        let forms = [("shared", Medium::Memory), ("bulletin", Medium::Bulletin)].into_iter();
        forms.filter(|(_, form)| self.media.iter().any(|rule| rule.algorithm == *form))
    }

    /// Whether the blocking form is to run in meetings, if it can.
    #[inline(always)]
    pub fn shares_memory(&self, channel: &Channel, bytes: usize) -> bool {
        self.medium(channel, bytes) == Medium::Memory
    }

    #[inline(always)]
    pub fn is_forced(&self) -> bool {
        self.forced.load(Relaxed) != u8::MAX
    }

    /// What is to carry the blocking form, if it can.
    #[inline(always)]
    pub fn medium(&self, channel: &Channel, bytes: usize) -> Medium {
        let forced = self.forced.load(Relaxed);
        if forced != u8::MAX {
            return self.forced_medium(forced.into());
        }
        first_that_holds(self.media, channel.size(), || channel.is_crowded(), bytes, |_| true)
            .unwrap_or(Medium::Messages)
    }

    #[cold]
    fn forced_medium(&self, index: usize) -> Medium {
        let form = index.checked_sub(self.algorithms.len());
        form.and_then(|form| self.forms_in_memory().nth(form)).map_or(Medium::Messages, |it| it.1)
    }

    #[inline]
    pub fn choose(&self, plan: &Plan, bytes: usize) -> A {
        self.choose_among(plan, bytes, |_| true)
    }

    /// How the ranks lie on hosts, if the collective is to go in two levels. It does wherever it
    /// can, unless an algorithm is forced.
    #[inline]
    pub fn two_levels<'a>(&self, plan: &Plan<'a>) -> Option<&'a Hosts> {
        plan.hosts().filter(|_| usize::from(self.forced.load(Relaxed)) >= self.algorithms.len())
    }

    /// Passes over algorithms that are not `allowed`, even a forced one.
    #[inline]
    pub fn choose_among(&self, plan: &Plan, bytes: usize, allowed: impl Fn(A) -> bool) -> A {
        self.look_up(plan.size, || plan.is_crowded(), bytes, allowed)
    }

    /// What a schedule would choose, if `channel` is one group on one host.
    #[inline(always)]
    pub fn choose_on_one_host(&self, channel: &Channel, bytes: usize) -> Option<A> {
        let is_crowded = || channel.is_crowded() && !channel.shuns_memory();
        if channel.is_inter() || channel.hosts().is_some() {
            return None;
        }
        Some(self.look_up(channel.size(), is_crowded, bytes, |_| true))
    }

    #[inline(always)]
    fn look_up(
        &self,
        size: u32,
        is_crowded: impl Fn() -> bool,
        bytes: usize,
        allowed: impl Fn(A) -> bool,
    ) -> A {
        match self.algorithms.get(usize::from(self.forced.load(Relaxed))) {
            Some(&(_, forced)) if allowed(forced) => forced,
            _ => first_that_holds(self.rules, size, is_crowded, bytes, allowed)
                .expect("the last rule always holds"),
        }
    }
}

//! Spreading crowded ranks evenly over their CPUs.
//!
//! The kernel is slow to move a process that has just run, and ranks that keep yielding to each other
//! always have. Of 8 on two Zen 3 cores, 7 stayed on one for over 10 ms, and 5 for good. Every
//! collective then waits for the longer queue. So a rank that finds itself in one moves.
//!
//! That holds only while nothing on the host computes, be it a rank or a stranger. The kernel rightly
//! keeps ranks away from such a process, and spreading them beside one made short collectives 30
//! times as slow.
//!
//! A [stage](super::pipeline) of a pipeline has a CPU that suits it better than the others.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;

use super::Host;
use super::layout::Mailbox;

/// For how many looks a stage keeps its CPU while some rank is not polling. Stages sleep now and then.
const LOOKS_OF_GRACE: u32 = 4;

/// How often a rank has yielded in a blocking call, and where it last did. Only that rank writes it.
#[derive(Default)]
#[repr(C)]
pub(super) struct Trail {
    yields: CachePadded<AtomicU32>,
    /// Others read it far more often than it changes.
    cpu: CachePadded<AtomicU32>,
}

/// What a rank remembers between two looks at the others.
#[derive(Default)]
pub struct Census {
    /// The CPUs that this process had at the first look.
    allowed: Vec<usize>,
    yields: Vec<u32>,
    /// How many looks in a row have missed a rank among the pollers.
    short_looks: u32,
    order_matters: bool,
}

impl Census {
    /// Whether this rank is a stage on its proper CPU, in a queue that can be in a wrong order.
    pub fn order_matters(&self) -> bool {
        self.order_matters
    }

    /// How many ranks the last look found on this host.
    pub fn ranks(&self) -> u32 {
        self.yields.len() as u32
    }

    /// The CPU to move to from `here`. `as_stage` is the one that suits this rank, if it is a stage.
    fn choose(&mut self, here: usize, as_stage: Option<usize>, pollers: &[usize]) -> Option<usize> {
        let is_short = pollers.len() < self.yields.len();
        self.short_looks = if is_short { self.short_looks.saturating_add(1) } else { 0 };
        // Ranks with other masks are dealt round other CPUs.
        let is_dealt = |&cpu: &usize| {
            self.short_looks <= if cpu == here { LOOKS_OF_GRACE } else { 0 }
                && pollers.iter().all(|cpu| self.allowed.contains(cpu))
        };
        let proper = as_stage.filter(is_dealt);
        let queue = pollers.iter().filter(|&&cpu| cpu == here).count();
        self.order_matters = proper == Some(here) && queue > 2;
        proper.or_else(|| quieter_cpu(here, &self.allowed, pollers)).filter(|&cpu| cpu != here)
    }

    /// The CPU of each rank that is awake and has yielded since the last look. The first finds none.
    fn pollers<'a>(&mut self, ranks: impl Iterator<Item = (&'a Trail, bool)>) -> Vec<usize> {
        let mut cpus = Vec::new();
        for (place, (trail, is_awake)) in ranks.enumerate() {
            let yields = trail.yields.load(Relaxed);
            if place == self.yields.len() {
                self.yields.push(yields);
            }
            if std::mem::replace(&mut self.yields[place], yields) != yields && is_awake {
                cpus.push(trail.cpu());
            }
        }
        cpus
    }
}

impl Trail {
    pub(super) fn cpu(&self) -> usize {
        self.cpu.load(Relaxed) as usize
    }

    pub(super) fn extend(&self, cpu: usize) {
        if self.cpu() != cpu {
            self.cpu.store(cpu as u32, Relaxed);
        }
        self.yields.store(self.yields.load(Relaxed).wrapping_add(1), Relaxed);
    }
}

impl Host {
    /// Tells the job's other ranks that this one only polls, and where. A loop over `MPI_Test` must
    /// not say so, since it may compute between its calls.
    pub fn note_yield(&self) {
        os::cpus::current().inspect(|&cpu| self.porch.mailbox().trail.extend(cpu));
    }

    /// Moves the calling thread to its CPU as a stage, or else to one that has fewer polling ranks even
    /// then. Returns whether it stayed because something else is running.
    pub fn even_out(&self, census: &mut Census) -> bool {
        let (home, own) = (&self.porch.home, &self.porch.mailbox().trail);
        if census.allowed.is_empty() {
            census.allowed = os::cpus::allowed();
        }
        let pollers = census.pollers((0..home.size() as usize).map(|place| {
            let Mailbox { trail, bells, .. } = home.mailbox(home.roster.rank_at(place));
            (trail, !bells.application.is_armed() && !bells.closed.load(Relaxed))
        }));
        let as_stage = self.cpu_as_stage(&census.allowed);
        let Some(cpu) = census.choose(own.cpu(), as_stage, &pollers) else { return false };
        let has_company = os::cpus::runnable_threads() != Some(pollers.len());
        if !has_company {
            // The next rank on this CPU must not leave on our account.
            own.extend(cpu);
            os::cpus::move_to(cpu);
        }
        has_company
    }
}

/// `allowed` is in order, and `ranks` has the CPU of each, this one included.
fn quieter_cpu(own: usize, allowed: &[usize], ranks: &[usize]) -> Option<usize> {
    let mut loads = vec![0; allowed.len()];
    for place in ranks.iter().filter_map(|cpu| allowed.binary_search(cpu).ok()) {
        loads[place] += 1;
    }
    let own_load = loads[allowed.binary_search(&own).ok()?];
    let (least, &cpu) = loads.into_iter().zip(allowed).min()?;
    (least + 1 < own_load).then_some(cpu)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_moves_only_to_shorten_the_longer_queue_and_only_where_it_may() {
        assert_eq!(quieter_cpu(2, &[2, 5], &[2, 2, 2, 5, 5]), None);
        assert_eq!(quieter_cpu(2, &[2, 5], &[2, 2, 2, 5]), Some(5));
        assert_eq!(quieter_cpu(5, &[2, 5], &[2, 2, 2, 5]), None);
        assert_eq!(quieter_cpu(2, &[0, 2, 5], &[0, 2, 2]), Some(5));
        assert_eq!(quieter_cpu(2, &[2], &[2, 2, 2, 5]), None);
        assert_eq!(quieter_cpu(3, &[2, 5], &[3, 3, 3]), None);
    }

    /// Each call is a look by a rank on CPU 2, which gives its move and whether order matters.
    fn looks_among(ranks: usize) -> impl FnMut(usize, &[usize]) -> (Option<usize>, bool) {
        let mut census =
            Census { allowed: vec![2, 5], yields: vec![0; ranks], ..Census::default() };
        move |as_stage, pollers| (census.choose(2, Some(as_stage), pollers), census.order_matters())
    }

    #[test]
    fn a_stage_goes_to_its_cpu_only_while_all_poll_within_its_mask() {
        let mut look = looks_among(4);
        assert_eq!(look(5, &[2, 2, 5, 5]), (Some(5), false));
        assert_eq!(look(5, &[2, 2, 5]), (None, false));
        assert_eq!(look(5, &[2, 5, 3, 3]), (None, false));
        assert_eq!(look(2, &[2, 2, 5, 5]), (None, false), "two have no order");
        assert_eq!(look(2, &[2, 2, 2, 5]), (None, true));
        assert_eq!(look(2, &[2, 2, 3, 3]), (Some(5), false));
    }

    #[test]
    fn a_stage_leaves_its_cpu_for_a_quieter_one_only_if_a_rank_stays_away() {
        let mut look = looks_among(5);
        for _ in 0..2 {
            assert_eq!(look(2, &[2, 2, 2, 5, 5]), (None, true));
            (0..LOOKS_OF_GRACE).for_each(|_| assert_eq!(look(2, &[2, 2, 2, 5]), (None, true)));
        }
        assert_eq!(look(2, &[2, 2, 2, 5]), (Some(5), false));
    }

    #[test]
    fn a_rank_that_computes_or_sleeps_is_no_poller() {
        let [polling, computing, sleeping] = &<[Trail; 3]>::default();
        let mut census = Census::default();
        let mut look =
            || census.pollers([(polling, true), (computing, true), (sleeping, false)].into_iter());
        polling.extend(4);
        assert_eq!(look(), []);
        polling.extend(4);
        computing.extend(5);
        assert_eq!(look(), [4, 5]);
        polling.extend(6);
        sleeping.extend(7);
        assert_eq!(look(), [6]);
    }
}

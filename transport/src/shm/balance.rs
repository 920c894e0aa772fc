//! Spreading crowded ranks evenly over their CPUs.
//!
//! The kernel is slow to move a process that has just run, and ranks that keep yielding to each other
//! always have. Of 8 on two Zen 3 cores, 7 stayed on one for over 10 ms, and 5 for good. Every
//! collective then waits for the longer queue. So a rank that finds itself in one moves.
//!
//! That holds only while the job has the host to itself. The kernel rightly keeps ranks away from a
//! process that computes, and spreading them beside one made short collectives 30 times as slow.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::Host;

/// One more than the CPU on which a rank last yielded, or zero.
#[repr(transparent)]
pub(super) struct LastCpu(AtomicU32);

impl LastCpu {
    fn get(&self) -> Option<usize> {
        (self.0.load(Relaxed) as usize).checked_sub(1)
    }

    fn set(&self, cpu: usize) {
        if self.get() != Some(cpu) {
            self.0.store(cpu as u32 + 1, Relaxed);
        }
    }
}

impl Host {
    /// Tells the job's other ranks where this one runs.
    pub fn note_cpu(&self) {
        os::cpus::current().inspect(|&cpu| self.porch.mailbox().last_cpu.set(cpu));
    }

    /// Moves the calling thread, if one of the `allowed` CPUs has fewer waking ranks even then.
    /// Returns whether it stayed because something else is running.
    pub fn even_out(&self, allowed: &[usize]) -> bool {
        let (home, own) = (&self.porch.home, &self.porch.mailbox().last_cpu);
        let mailboxes = (0..home.size() as usize).map(|it| home.mailbox(home.roster.rank_at(it)));
        let waking = mailboxes
            .filter(|it| !it.bells.application.is_armed() && !it.bells.closed.load(Relaxed))
            .filter_map(|it| it.last_cpu.get());
        let Some(cpu) = own.get().and_then(|own| quieter_cpu(own, allowed, waking.clone())) else {
            return false;
        };
        let has_company = os::cpus::runnable_threads() != Some(waking.count());
        if !has_company {
            // The next rank on this CPU must not leave on our account.
            own.set(cpu);
            os::cpus::move_to(cpu);
        }
        has_company
    }
}

/// `allowed` is in order, and `ranks` has the CPU of each, this one included.
fn quieter_cpu(own: usize, allowed: &[usize], ranks: impl Iterator<Item = usize>) -> Option<usize> {
    let mut loads = vec![0; allowed.len()];
    ranks.filter_map(|cpu| allowed.binary_search(&cpu).ok()).for_each(|place| loads[place] += 1);
    let own_load = loads[allowed.binary_search(&own).ok()?];
    let (least, &cpu) = loads.into_iter().zip(allowed).min()?;
    (least + 1 < own_load).then_some(cpu)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_moves_only_to_shorten_the_longer_queue_and_only_where_it_may() {
        let choice =
            |own, allowed, ranks: &[usize]| quieter_cpu(own, allowed, ranks.iter().copied());
        assert_eq!(choice(2, &[2, 5], &[2, 2, 2, 5, 5]), None);
        assert_eq!(choice(2, &[2, 5], &[2, 2, 2, 5]), Some(5));
        assert_eq!(choice(5, &[2, 5], &[2, 2, 2, 5]), None);
        assert_eq!(choice(2, &[0, 2, 5], &[0, 2, 2]), Some(5));
        assert_eq!(choice(2, &[2], &[2, 2, 2, 5]), None);
        assert_eq!(choice(3, &[2, 5], &[3, 3, 3]), None);
    }
}

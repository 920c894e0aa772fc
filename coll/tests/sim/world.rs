//! Simulated ranks that run one collective after another.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use oxmpi_coll::Schedule;
use pml::sim::Sim;
use pml::{Channel, Failure, Group, RequestId, Task};

/// What one rank checks once the collective has ended. It owns the rank's buffers.
pub type Check = Box<dyn FnOnce()>;

pub fn then(schedule: Schedule, check: impl FnOnce() + 'static) -> (Schedule, Check) {
    (schedule, Box::new(check))
}

pub struct World {
    pub sim: Sim,
    pub channels: Vec<Channel>,
}

impl World {
    pub fn new(size: u32) -> World {
        World::of(Sim::new(size, size.into()), size)
    }

    /// Ranks that are on these hosts.
    pub fn on_hosts(hosts: &[u32]) -> World {
        World::of(Sim::on_hosts(hosts, hosts.len() as u64), hosts.len() as u32)
    }

    fn of(sim: Sim, size: u32) -> World {
        World { channels: (0..size).map(|rank| sim.world(rank)).collect(), sim }
    }

    /// An intercommunicator between the first `left` processes and the next `right`.
    pub fn inter(left: u32, right: u32) -> World {
        let mut world = World::new(left + right);
        let (context, all) = (world.channels[0].context(), world.channels[0].group().clone());
        let group = |ranks: Range<u32>| ranks.map(|rank| all.process(rank)).collect::<Group>();
        let side = |own: Range<u32>, other: Range<u32>| {
            let (own, other) = (group(own), group(other));
            (0..own.size())
                .map(move |rank| Channel::inter(context, own.clone(), rank, other.clone()))
        };
        world.channels =
            side(0..left, left..left + right).chain(side(left..left + right, 0..left)).collect();
        world
    }

    pub fn size(&self) -> u32 {
        self.channels.len() as u32
    }

    pub fn start(&mut self, process: u32, task: impl Task + 'static) -> RequestId {
        let context = self.channels[process as usize].context();
        self.sim.rank(process).spawn(context, Box::new(task))
    }

    /// Runs one schedule on each process, and gives how each ended.
    pub fn outcomes(&mut self, tasks: Vec<impl Task + 'static>) -> Vec<Option<Failure>> {
        let requests: Vec<_> =
            (0..).zip(tasks).map(|(process, task)| (process, self.start(process, task))).collect();
        self.sim.settle();
        let outcome = |(process, request)| {
            self.sim.rank(process).take(request).expect("the schedule has ended").error
        };
        requests.into_iter().map(outcome).collect()
    }

    /// Runs what `body` gives for each process, then its checks.
    pub fn run(&mut self, body: impl Fn(u32, &Channel) -> (Schedule, Check)) {
        let (schedules, checks): (Vec<_>, Vec<_>) =
            (0..).zip(&self.channels).map(|(p, channel)| body(p, channel)).unzip();
        let outcomes = self.outcomes(schedules);
        assert!(outcomes.iter().all(Option::is_none), "{outcomes:?}");
        checks.into_iter().for_each(|check| check());
    }
}

/// Forces algorithms until the guard is dropped. The setting is the process's, so tests take turns.
pub fn forcing(list: &str) -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = os::lock(&TURN);
    oxmpi_coll::force(list).unwrap();
    turn
}

/// Enough words for several segments on each of a few ranks.
pub const LARGE: usize = 170_003;

/// Calls `test` with worlds of many sizes and counts of many sizes, for the table's choice and each
/// forced algorithm.
pub fn each_algorithm(collective: &str, large: usize, test: impl Fn(&mut World, usize)) {
    let (_, names) = oxmpi_coll::algorithms().find(|&(name, _)| name == collective).unwrap();
    for list in names
        .iter()
        .filter(|&&name| name != "shared")
        .map(|name| format!("{collective}={name}"))
        .chain([String::new()])
    {
        let _turn = forcing(&list);
        for size in [1, 2, 3, 4, 5, 6, 7, 8, 13, 37] {
            let mut world = World::new(size);
            for count in [0, 1, 6, 41].into_iter().chain([2, 5].contains(&size).then_some(large)) {
                println!("{list:?}, {size} ranks, count {count}");
                test(&mut world, count);
            }
        }
    }
    let _turn = forcing("");
    let (in_order, scattered) = ([0, 0, 0, 1, 2, 2, 3, 3, 3, 3, 3], [0, 1, 2, 0, 1, 2, 0, 3]);
    for hosts in [&[0, 0, 1][..], &[0, 1, 1, 0, 1], &[0, 1, 1, 2, 2], &in_order, &scattered] {
        let mut world = World::on_hosts(hosts);
        for count in [0, 1, 6, 41].into_iter().chain((hosts.len() == 5).then_some(large)) {
            println!("hosts {hosts:?}, count {count}");
            test(&mut world, count);
        }
    }
}

/// Each root of a small world, and a few of a large one or for large data.
pub fn roots(size: u32, count: usize) -> impl Iterator<Item = u32> {
    (0..size).rev().step_by(if size > 8 || count > 1000 { 4 } else { 1 })
}

//! The ledgers of a job, added up.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use bootstrap::ledger::SIZE_CLASSES;
use bootstrap::protocol::Seat;

use super::{Record, units};
use crate::diagnosis::name_ranks;

pub struct Totals {
    /// From the first rank's joining to the last one's leaving.
    span: u64,
    /// In the order of their seats.
    pub ranks: Vec<Rank>,
    /// The one with the most time first.
    functions: Vec<(String, Function)>,
    sizes: [u64; SIZE_CLASSES],
    /// Bytes and messages, by the places of the sender and the receiver in `ranks`.
    pub traffic: BTreeMap<(usize, usize), (u64, u64)>,
}

/// All the processes that have had one seat.
pub struct Rank {
    pub seat: Seat,
    pub computing: u64,
    pub in_mpi: u64,
}

#[derive(Default)]
struct Function {
    calls: u64,
    /// By the place of each rank that has called it.
    times: BTreeMap<usize, u64>,
}

impl Function {
    fn time(&self) -> u64 {
        self.times.values().sum()
    }
}

/// Rows of words. The first column and the last are names, and the others numbers.
pub struct Table {
    pub heads: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

impl Totals {
    pub fn of(records: &[Record]) -> Self {
        let (mut ranks, mut places) = (Vec::new(), HashMap::new());
        for same in records.chunk_by(|one, next| one.seat == next.seat) {
            places.extend(same.iter().map(|record| (record.process, ranks.len())));
            let accounts = same.iter().map(|record| &record.account);
            let elapsed: u64 = accounts.clone().map(|it| it.left - it.joined).sum();
            // Threads, and calls made from callbacks, can add up to more.
            let in_mpi =
                accounts.flat_map(|it| &it.functions).map(|it| it.time).sum::<u64>().min(elapsed);
            ranks.push(Rank { seat: same[0].seat, computing: elapsed - in_mpi, in_mpi });
        }
        let mut functions = BTreeMap::<String, Function>::new();
        let (mut sizes, mut traffic) = ([0; SIZE_CLASSES], BTreeMap::<_, (u64, u64)>::new());
        for Record { process, account, .. } in records {
            let place = places[process];
            for own in &account.functions {
                let all = functions.entry(own.name.clone()).or_default();
                all.calls += own.calls;
                *all.times.entry(place).or_default() += own.time;
            }
            sizes.iter_mut().zip(&account.sizes).for_each(|(all, own)| *all += own);
            for (sent, &to) in
                account.sent.iter().filter_map(|sent| Some((sent, places.get(&sent.to)?)))
            {
                let (bytes, messages) = traffic.entry((place, to)).or_default();
                (*bytes, *messages) = (*bytes + sent.bytes, *messages + sent.messages);
            }
        }
        let mut functions = Vec::from_iter(functions);
        functions.sort_by_key(|(_, function)| Reverse(function.time()));
        let first = records.iter().map(|record| record.account.joined).min().unwrap_or(0);
        let last = records.iter().map(|record| record.account.left).max().unwrap_or(0);
        Self { span: last - first, ranks, functions, sizes, traffic }
    }

    fn elapsed(&self) -> u64 {
        self.ranks.iter().map(|rank| rank.computing + rank.in_mpi).sum()
    }

    pub fn headline(&self) -> String {
        if self.ranks.is_empty() {
            return "no rank called MPI_Init".into();
        }
        let in_mpi = units::share(self.ranks.iter().map(|rank| rank.in_mpi).sum(), self.elapsed());
        let (ranks, span) = (units::count(self.ranks.len() as u64, "rank"), units::time(self.span));
        format!("{ranks} ran for {span}, and {in_mpi} of the time was in MPI")
    }

    pub fn calls(&self) -> Table {
        let elapsed = self.elapsed();
        let row = |(name, function): &(String, Function)| {
            let (time, times) = (function.time(), &function.times);
            let (&place, &most) =
                times.iter().max_by_key(|(_, time)| **time).expect("it was called");
            let least = times.values().copied().min().filter(|_| times.len() == self.ranks.len());
            vec![
                name.clone(),
                function.calls.to_string(),
                units::time(time),
                units::share(time, elapsed),
                units::time(time / function.calls.max(1)),
                units::time(least.unwrap_or(0)),
                units::time(most),
                name_ranks([self.ranks[place].seat]),
            ]
        };
        let heads =
            vec!["call", "calls", "time", "share", "mean", "rank min", "rank max", "max in"];
        Table { heads, rows: self.functions.iter().map(row).collect() }
    }

    pub fn sizes(&self) -> Table {
        const BAR: u64 = 20;
        let (all, most) = (self.sizes.iter().sum(), self.sizes.into_iter().max().unwrap_or(0));
        let row = |(class, &messages): (usize, &u64)| {
            let size = match class {
                0 | 1 => units::bytes(class as u64),
                _ => format!(
                    "{} to under {}",
                    units::bytes(1 << (class - 1)),
                    units::bytes(1 << class.min(63))
                ),
            };
            let bar = "#".repeat((BAR * messages).div_ceil(most) as usize);
            vec![size, messages.to_string(), units::share(messages, all), bar]
        };
        let rows = self.sizes.iter().enumerate().filter(|(_, messages)| **messages > 0).map(row);
        Table { heads: vec!["message size", "messages", "share", ""], rows: rows.collect() }
    }

    /// How unevenly the time outside MPI is spread.
    pub fn imbalance(&self) -> Option<String> {
        let least = self.ranks.iter().min_by_key(|rank| rank.computing)?;
        let most = self.ranks.iter().max_by_key(|rank| rank.computing)?;
        let mean =
            self.ranks.iter().map(|rank| rank.computing).sum::<u64>() / self.ranks.len() as u64;
        let ratio = most.computing as f64 / mean.max(1) as f64;
        let [least, most] = [least, most].map(|it| {
            format!("{} computed for {}", name_ranks([it.seat]), units::time(it.computing))
        });
        (self.ranks.len() > 1)
            .then(|| format!("{most}, {ratio:.2} times the mean of {}; {least}", units::time(mean)))
    }
}

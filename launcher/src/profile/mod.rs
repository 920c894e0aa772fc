//! `--profile`, `--report` and `--trace`: where a job's time went.
//!
//! Each process keeps a ledger in shared memory, which outlives it. `totals` adds the ledgers up,
//! and `summary`, `page` and `trace` each write one form.

mod page;
mod summary;
mod totals;
mod trace;
mod units;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};

use bootstrap::ProcessId;
use bootstrap::ledger::Account;
use bootstrap::protocol::Seat;

use self::totals::Totals;
use crate::failure::{Failure, Result, describe};

/// The most events in a trace. Each job gets half of what those before it have left.
const EVENTS: usize = 2 << 20;

/// What the flags ask for.
#[derive(Debug, Default)]
pub struct Wishes {
    pub summary: bool,
    pub page: Option<OsString>,
    pub trace: Option<OsString>,
}

/// One process that has ended.
struct Record {
    seat: Seat,
    process: ProcessId,
    account: Account,
}

pub struct Profiler {
    title: String,
    summary: bool,
    page: Option<Destination>,
    trace: Option<Destination>,
    events_left: usize,
    records: Vec<Record>,
}

impl Profiler {
    /// There is none if no flag asks for one. A file that cannot be written fails now, not after
    /// the run.
    pub fn new(wishes: &Wishes, title: String) -> Result<Option<Self>> {
        if wishes.page.is_some() && wishes.page == wishes.trace {
            return Err(Failure::usage("-report and -trace name the same file"));
        }
        let page = wishes.page.clone().map(Destination::open).transpose()?;
        let trace = wishes.trace.clone().map(Destination::open).transpose()?;
        let events_left = if trace.is_some() { EVENTS } else { 0 };
        let (summary, records) = (wishes.summary, Vec::new());
        let is_wanted = summary || page.is_some() || trace.is_some();
        Ok(is_wanted.then_some(Self { title, summary, page, trace, events_left, records }))
    }

    /// The room for events that each rank of a new job gets in its first world. Half as much again
    /// is set aside for later ones.
    pub fn allot_events(&mut self, ranks: u32) -> usize {
        let each = self.events_left / 2 / ranks as usize;
        self.events_left -= each * ranks as usize * 3 / 2;
        each
    }

    pub fn file(&mut self, seat: Seat, process: ProcessId, account: Account) {
        self.records.push(Record { seat, process, account });
    }

    /// Writes the files, and adds the summary to what is yet to be printed.
    pub fn conclude(mut self, last_words: &mut Vec<String>, failures: &mut Vec<Failure>) {
        self.records.sort_by_key(|record| (record.seat.job, record.seat.rank));
        let totals = Totals::of(&self.records);
        last_words.extend(self.summary.then(|| summary::text(&totals)));
        if let Some(page) = self.page {
            failures.extend(page.write(|out| page::write(out, &self.title, &totals)).err());
        }
        if let Some(trace) = self.trace {
            failures.extend(trace.write(|out| trace::write(out, &self.title, &self.records)).err());
            let dropped: usize = self.records.iter().map(|it| it.account.events_dropped).sum();
            last_words.extend(
                (dropped > 0)
                    .then(|| format!("the trace is full, and lacks the last {dropped} events")),
            );
        }
    }
}

/// A file that keeps what it holds until there is something to replace that.
struct Destination {
    path: OsString,
    file: File,
}

impl Destination {
    fn open(path: OsString) -> Result<Self> {
        match File::options().write(true).create(true).truncate(false).open(&path) {
            Ok(file) => Ok(Self { path, file }),
            Err(error) => Err(Failure::usage(cannot_write(&path, &error))),
        }
    }

    fn write(self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let replace = || {
            if self.file.metadata()?.is_file() {
                self.file.set_len(0)?;
            }
            let mut out = BufWriter::new(&self.file);
            contents(&mut out)?;
            out.flush()
        };
        replace().map_err(|error| Failure::new(1, cannot_write(&self.path, &error)))
    }
}

fn cannot_write(path: &OsString, error: &io::Error) -> String {
    format!("cannot write {path:?}: {}", describe(error))
}

//! The timeline, in Chrome's trace format. A rank is a process there, and a message is a flow.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::io::{Result, Write};

use bootstrap::ledger::{Deed, Event};
use serde_json::Value;

use super::Record;
use crate::diagnosis::name_ranks;

/// A moment on the line of one thread.
#[derive(Clone, Copy)]
struct Point {
    process: usize,
    thread: usize,
    time: u64,
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            r#""pid":{},"tid":{},"ts":{}"#,
            self.process,
            self.thread,
            Microseconds(self.time)
        )
    }
}

struct Microseconds(u64);

impl fmt::Display for Microseconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

pub fn write(out: &mut dyn Write, title: &str, records: &[Record]) -> Result<()> {
    let origin = records.iter().map(|record| record.account.joined).min().unwrap_or(0);
    let (mut sends, mut matches) = (HashMap::<u64, VecDeque<Point>>::new(), Vec::new());
    let mut threads = HashMap::new();
    write!(
        out,
        r#"{{"otherData":{{"job":{}}},"displayTimeUnit":"ns","traceEvents":["#,
        Value::from(title)
    )?;
    for (process, Record { seat, account, .. }) in (1..).zip(records) {
        let (comma, name) = (if process == 1 { "" } else { "," }, Value::from(name_ranks([*seat])));
        writeln!(out, "{comma}")?;
        write!(
            out,
            r#"{{"ph":"M","name":"process_name","pid":{process},"args":{{"name":{name}}}}}"#
        )?;
        let names: HashMap<_, _> =
            account.functions.iter().map(|it| (it.number, Value::from(&*it.name))).collect();
        for &Event { deed, thread, time } in &account.events {
            // Viewers want the id of a thread to be unique in the whole trace.
            let unused = records.len() + 1 + threads.len();
            let thread = *threads.entry((process, thread)).or_insert(unused);
            let point = Point { process, thread, time: time.saturating_sub(origin) };
            match deed {
                Deed::Call { function, duration } => {
                    let Some(name) = names.get(&function) else { continue };
                    write!(
                        out,
                        ",\n{{\"ph\":\"X\",\"name\":{name},{point},\"dur\":{}}}",
                        Microseconds(duration)
                    )?;
                }
                Deed::Send { stream, .. } => sends.entry(stream).or_default().push_back(point),
                Deed::Match { stream, bytes } => matches.push((stream, point, bytes)),
            }
        }
    }
    for (id, (stream, to, bytes)) in (1..).zip(matches) {
        if let Some(from) = sends.get_mut(&stream).and_then(VecDeque::pop_front) {
            let flow = format!(r#""cat":"message","name":"{bytes} bytes","id":{id}"#);
            write!(
                out,
                ",\n{{\"ph\":\"s\",{flow},{from}}},\n{{\"ph\":\"f\",\"bp\":\"e\",{flow},{to}}}"
            )?;
        }
    }
    writeln!(out, "\n]}}")
}

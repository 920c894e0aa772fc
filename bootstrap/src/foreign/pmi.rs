//! The wire protocols of PMI-1, which Hydra and Flux speak, and of Slurm's PMI-2.
//!
//! A PMI-1 message is `cmd=NAME key=value ...` and a newline. A PMI-2 message is its length in six
//! characters and then `cmd=NAME;key=value;...`, in which `;;` stands for a semicolon.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};
use std::net::TcpStream;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use super::store::{Store, Stored};
use super::{Exchange, number};

/// No launcher sends a longer message.
const LONGEST: u64 = 1 << 16;

type Fields = HashMap<String, String>;

#[derive(Clone, Copy, PartialEq)]
enum Version {
    One,
    Two,
}

struct Pmi {
    socket: BufReader<UnixStream>,
    version: Version,
    identity: (u32, u32, u32),
    /// What the launcher calls the job's store.
    name: String,
}

pub(super) fn is_offered() -> bool {
    number("PMI_FD").or(number("PMI_ID")).is_some()
}

pub(super) fn open() -> io::Result<Box<dyn Exchange>> {
    let socket = match number("PMI_FD") {
        Some(fd) => os::socket::adopt(fd.cast_signed())
            .map_err(|error| io::Error::other(format!("PMI_FD is {fd}: {error}")))?,
        None => {
            let port = std::env::var("PMI_PORT").unwrap_or_default();
            let failure = |error| io::Error::other(format!("PMI_PORT is {port:?}: {error}"));
            OwnedFd::from(TcpStream::connect(&port).map_err(failure)?).into()
        }
    };
    let (socket, name) = (BufReader::new(socket), String::new());
    let mut pmi = Pmi { socket, version: Version::One, identity: (0, 0, 0), name };
    match std::env::var("PMI_JOBID") {
        Ok(job) => pmi.start_two(job)?,
        Err(_) => pmi.start_one()?,
    }
    match pmi.identity {
        (rank, size, _) if rank < size => Ok(Stored::boxed(pmi)),
        (rank, size, _) => Err(io::Error::other(format!("a job of {size} has no rank {rank}"))),
    }
}

impl Pmi {
    fn start_one(&mut self) -> io::Result<()> {
        let mut given = Fields::new();
        if let (None, Some(id)) = (number("PMI_FD"), number("PMI_ID")) {
            self.ask("initack", &[("pmiid", &id.to_string())])?;
            // The size, the rank and a level of debugging follow.
            for _ in 0..3 {
                given.extend(read(&mut self.socket, self.version)?);
            }
        }
        let [rank, size] = [("PMI_RANK", "rank"), ("PMI_SIZE", "size")].map(|(variable, key)| {
            whole(&given, key).or(number(variable).ok_or(missing(variable)))
        });
        self.ask("init", &[("pmi_version", "1"), ("pmi_subversion", "1")])?;
        let appnum = whole(&self.ask("get_appnum", &[])?, "appnum").unwrap_or(0);
        self.name = take(self.ask("get_my_kvsname", &[])?, "kvsname")?;
        self.identity = (rank?, size?, appnum);
        Ok(())
    }

    fn start_two(&mut self, job: String) -> io::Result<()> {
        self.ask("init", &[("pmi_version", "2"), ("pmi_subversion", "0")])?;
        self.version = Version::Two;
        let rank = number("PMI_RANK").ok_or(missing("PMI_RANK"))?.to_string();
        let fields = [("pmijobid", &*job), ("pmirank", &rank), ("threaded", "FALSE")];
        let reply = self.ask("fullinit", &fields)?;
        let appnum = whole(&reply, "appnum").unwrap_or(0);
        (self.identity, self.name) =
            ((whole(&reply, "rank")?, whole(&reply, "size")?, appnum), job);
        Ok(())
    }

    fn say(&self, command: &str, fields: &[(&str, &str)]) -> io::Result<()> {
        let fields = [&[("cmd", command)], fields].concat();
        let fields = fields.iter().map(|(key, value)| format!("{key}={value}"));
        let text = match self.version {
            Version::One => fields.collect::<Vec<_>>().join(" ") + "\n",
            Version::Two => {
                let body: String = fields.map(|field| field.replace(';', ";;") + ";").collect();
                format!("{:<6}{body}", body.len())
            }
        };
        os::socket::send(self.socket.get_ref(), text.as_bytes(), None)
    }

    fn ask(&mut self, command: &str, fields: &[(&str, &str)]) -> io::Result<Fields> {
        self.say(command, fields)?;
        let reply = read(&mut self.socket, self.version)?;
        if reply.get("rc").is_some_and(|code| code != "0") {
            let why = reply.get("msg").or(reply.get("errmsg")).map_or("no reason", String::as_str);
            return Err(io::Error::other(format!("the launcher refused {command}: {why}")));
        }
        Ok(reply)
    }
}

impl Store for Pmi {
    fn identity(&self) -> (u32, u32, u32) {
        self.identity
    }

    fn put(&mut self, key: &str, value: &str) -> io::Result<()> {
        let name = self.name.clone();
        let fields = [("kvsname", &*name), ("key", key), ("value", value)];
        match self.version {
            Version::One => self.ask("put", &fields).map(drop),
            Version::Two => self.ask("kvs-put", &fields[1..]).map(drop),
        }
    }

    fn fence(&mut self) -> io::Result<()> {
        self.ask(if self.version == Version::One { "barrier_in" } else { "kvs-fence" }, &[])
            .map(drop)
    }

    fn get(&mut self, rank: u32, key: &str) -> io::Result<String> {
        let (name, source) = (self.name.clone(), rank.to_string());
        let reply = match self.version {
            Version::One => self.ask("get", &[("kvsname", &name), ("key", key)]),
            Version::Two => {
                self.ask("kvs-get", &[("jobid", &name), ("srcid", &source), ("key", key)])
            }
        };
        take(reply?, "value")
    }

    fn finalize(&mut self) {
        // A launcher that has gone needs no farewell.
        let _ = self.ask("finalize", &[]);
    }

    /// Otherwise Hydra kills the ranks that are a moment slower, and reports that in place of our
    /// status.
    fn withdraw(&mut self) {
        if self.version == Version::One {
            self.finalize();
        }
    }

    fn abort(&mut self, why: &str) {
        // Nor does it need this.
        let _ = match self.version {
            Version::One => self.say("abort", &[("exitcode", "1")]),
            Version::Two => self.say("abort", &[("isworld", "TRUE"), ("msg", why)]),
        };
    }
}

fn missing(what: &str) -> io::Error {
    io::Error::other(format!("the launcher gave no {what}"))
}

fn take(mut fields: Fields, key: &str) -> io::Result<String> {
    fields.remove(key).ok_or_else(|| missing(key))
}

fn whole(fields: &Fields, key: &str) -> io::Result<u32> {
    fields.get(key).and_then(|value| value.parse().ok()).ok_or_else(|| missing(key))
}

/// The next message.
fn read(socket: &mut impl BufRead, version: Version) -> io::Result<Fields> {
    let garbled = || io::Error::other("the launcher hung up, or sent something that is not PMI");
    let mut text = String::new();
    let fields: Vec<String> = if version == Version::One {
        socket.take(LONGEST).read_line(&mut text)?;
        text.strip_suffix('\n').ok_or_else(garbled)?.split(' ').map(String::from).collect()
    } else {
        socket.take(6).read_to_string(&mut text)?;
        let len = text.trim().parse().ok().filter(|&len| len <= LONGEST).ok_or_else(garbled)?;
        text.clear();
        if socket.take(len).read_to_string(&mut text)? as u64 != len {
            return Err(garbled());
        }
        text.replace(";;", "\0").split(';').map(|field| field.replace('\0', ";")).collect()
    };
    let pairs = fields.iter().filter_map(|field| field.split_once('='));
    let fields: Fields = pairs.map(|(key, value)| (key.into(), value.into())).collect();
    if fields.contains_key("cmd") { Ok(fields) } else { Err(garbled()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_versions_give_their_fields() {
        let one = read(&mut &b"cmd=get_result rc=0 value=a=b\nnext"[..], Version::One).unwrap();
        assert_eq!((&*one["value"], &*one["rc"]), ("a=b", "0"));
        let two = read(&mut &b"    21cmd=x;errmsg=a;;b;rc=next"[..], Version::Two).unwrap();
        assert_eq!((&*two["errmsg"], &*two["rc"]), ("a;b", ""));
    }

    #[test]
    fn anything_else_is_an_error() {
        for text in ["", "cmd=cut", "hello\n", "999999cmd=x;", "20    cmd=x;"] {
            for version in [Version::One, Version::Two] {
                assert!(read(&mut text.as_bytes(), version).is_err(), "{text:?}");
            }
        }
    }

    #[test]
    fn fuzz_pmi_replies() {
        let samples = ["cmd=get_result rc=0 value=a=b\n", "    21cmd=x;errmsg=a;;b;rc="];
        mutants::fuzz(&samples, |bytes| {
            let first = |version| {
                let mut rest = bytes;
                let fields = read(&mut rest, version).ok()?;
                // Nothing of the next message is taken, or needed.
                let message = &bytes[..bytes.len() - rest.len()];
                assert_eq!(
                    read(&mut &[message, b"cmd=next"].concat()[..], version).unwrap(),
                    fields
                );
                Some(fields)
            };
            first(Version::One).or(first(Version::Two)).is_some()
        });
    }
}

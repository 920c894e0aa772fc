//! An exchange through a shared folder, for processes that no launcher started.
//!
//! Rank 0 writes `call`, with a fresh number for this run. Each rank answers with a file named
//! after that number, which holds a fresh number of its own, and believes only a reply that repeats
//! it. So no file of an earlier run is ever taken for one of this.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{Exchange, decode, encode, number};
use crate::key::random;
use crate::settings::START_TIMEOUT;

const CALL: &str = "oxmpi-call";
const USUAL_TIMEOUT: u32 = 300;
const LONGEST_PAUSE: Duration = Duration::from_millis(50);
/// How much longer than rank 0 the others wait, so that it can tell them who is missing.
const GRACE: Duration = Duration::from_secs(2);

/// What a rank says: its number, the size that it was given, and its bytes.
type Answer = (u32, u32, Vec<u8>);
/// What rank 0 says: the ranks' numbers, and its bytes or why it has given up.
type Reply = (Vec<Option<u32>>, Result<Vec<u8>, String>);

struct Folder {
    path: PathBuf,
    rank: u32,
    size: u32,
    run: u64,
    own_number: u32,
    /// At rank 0, those of the ranks that have answered.
    numbers: Vec<Option<u32>>,
    round: u32,
    /// What this rank has said in this round.
    said: Option<Vec<u8>>,
    seconds: u32,
    deadline: Instant,
}

pub(super) fn open(path: PathBuf) -> io::Result<Box<dyn Exchange>> {
    let given = |name| number(name).ok_or(io::Error::other(format!("{name} must be a number")));
    let (rank, size) = (given("OXMPI_RANK")?, given("OXMPI_SIZE")?);
    if rank >= size {
        return Err(io::Error::other(format!("OXMPI_RANK is {rank}, but OXMPI_SIZE is {size}")));
    }
    fs::create_dir_all(&path)?;
    let seconds = START_TIMEOUT.get().map_err(io::Error::other)?.unwrap_or(USUAL_TIMEOUT);
    let patience = Duration::from_secs(seconds.into()) + GRACE * u32::from(rank > 0);
    let folder = Folder {
        path,
        rank,
        size,
        run: u64::from_ne_bytes(random()?),
        own_number: u32::from_ne_bytes(random()?),
        numbers: vec![None; if rank == 0 { size as usize } else { 0 }],
        round: 0,
        said: None,
        seconds,
        deadline: Instant::now() + patience,
    };
    if rank == 0 {
        folder.clear();
        folder.write(CALL, &encode(&folder.run))?;
    }
    Ok(Box::new(folder))
}

impl Folder {
    fn patience(&self) -> Duration {
        Duration::from_secs(self.seconds.into())
    }

    fn name(&self, rank: u32) -> String {
        format!("oxmpi-{:016x}-{}-{rank}", self.run, self.round)
    }

    /// Nobody sees part of the file, and no other user any of it.
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let draft = self.path.join(format!(".oxmpi-{:08x}-{}", self.own_number, self.rank));
        File::options().write(true).create_new(true).mode(0o600).open(&draft)?.write_all(bytes)?;
        fs::rename(draft, self.path.join(name))
    }

    /// A file that is garbled, or another user's, counts as none.
    fn read<T: serde::de::DeserializeOwned>(&self, name: &str) -> io::Result<Option<T>> {
        use ErrorKind::{NotFound, PermissionDenied, StaleNetworkFileHandle};
        let mut file = match File::open(self.path.join(name)) {
            Err(error)
                if [NotFound, PermissionDenied, StaleNetworkFileHandle].contains(&error.kind()) =>
            {
                return Ok(None);
            }
            file => file?,
        };
        let mut bytes = Vec::new();
        if file.metadata()?.uid() == nix::unistd::geteuid().as_raw() {
            file.read_to_end(&mut bytes)?;
        }
        Ok(decode(&bytes).ok())
    }

    /// Removes the files of all runs. One that stays does no harm.
    fn clear(&self) {
        let is_ours = |name: &str| {
            let run = name.strip_prefix("oxmpi-").and_then(|rest| rest.split_once('-'));
            let is_run = |run: &str| run.len() == 16 && u64::from_str_radix(run, 16).is_ok();
            name == CALL || run.is_some_and(|(run, _)| is_run(run))
        };
        let files = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let ours = files.filter(|file| file.file_name().to_str().is_some_and(is_ours));
        ours.for_each(|file| drop(fs::remove_file(file.path())));
    }

    /// Repeats `look` until it finds something. `None` at the deadline.
    fn wait<T>(
        &mut self,
        mut look: impl FnMut(&mut Self) -> io::Result<Option<T>>,
    ) -> io::Result<Option<T>> {
        let mut pause = Duration::from_micros(500);
        loop {
            // Over NFS, this ends the client's belief that a file is missing.
            File::open(&self.path)?;
            match look(self)? {
                None if Instant::now() < self.deadline => std::thread::sleep(pause),
                found => return Ok(found),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    fn answer(&self) -> io::Result<()> {
        let Some(said) = &self.said else { return Ok(()) };
        self.write(&self.name(self.rank), &encode(&(self.own_number, self.size, said)))
    }

    fn reply(&self, outcome: Result<&[u8], &str>) -> io::Result<()> {
        self.write(&self.name(0), &encode(&(&self.numbers, outcome)))
    }

    /// Rank 0's reply, if it has come. In the first round, this answers each new call.
    fn look_for_reply(&mut self) -> io::Result<Option<Vec<u8>>> {
        if self.round == 1
            && let Some(run) = self.read(CALL)?.filter(|&run| run != self.run)
        {
            // Rank 0 counts its time from about now.
            (self.run, self.deadline) = (run, Instant::now() + self.patience() + GRACE);
            self.answer()?;
        }
        let Some((numbers, outcome)): Option<Reply> = self.read(&self.name(0))? else {
            return Ok(None);
        };
        let is_for_us = numbers.get(self.rank as usize) == Some(&Some(self.own_number));
        is_for_us.then(|| outcome.map_err(io::Error::other)).transpose()
    }

    fn absence(&self, ranks: &[u32]) -> io::Error {
        const NAMED: usize = 8;
        let names: Vec<_> = ranks.iter().take(NAMED).map(u32::to_string).collect();
        let who = match ranks.len() {
            1 => format!("rank {} has", names[0]),
            ..=NAMED => format!("ranks {} have", names.join(", ")),
            all => format!("ranks {} and {} more have", names.join(", "), all - NAMED),
        };
        io::Error::other(format!("{who} not come in {} s (OXMPI_START_TIMEOUT)", self.seconds))
    }
}

impl Exchange for Folder {
    fn identity(&self) -> (u32, u32, u32) {
        (self.rank, self.size, 0)
    }

    fn gather(&mut self, own: Option<&[u8]>, senders: &[u32]) -> io::Result<Vec<Vec<u8>>> {
        (self.round, self.said) = (self.round + 1, own.map(Vec::from));
        if self.rank > 0 {
            return if self.round > 1 { self.answer() } else { Ok(()) }.map(|()| Vec::new());
        }
        let mut heard: Vec<_> = senders.iter().map(|&rank| (rank, None)).collect();
        heard[0].1 = self.said.take();
        let mut disagreement = None;
        self.wait(|folder| {
            for (rank, place) in heard.iter_mut().filter(|(_, bytes)| bytes.is_none()) {
                let answer: Option<Answer> = folder.read(&folder.name(*rank))?;
                if let Some((number, size, bytes)) = answer {
                    (folder.numbers[*rank as usize], *place) = (Some(number), Some(bytes));
                    disagreement = disagreement.or((size != folder.size).then_some((*rank, size)));
                }
            }
            Ok(heard.iter().all(|(_, bytes)| bytes.is_some()).then_some(()))
        })?;
        if let Some((rank, size)) = disagreement {
            let text =
                format!("OXMPI_SIZE is {} for rank 0, but {size} for rank {rank}", self.size);
            return Err(io::Error::other(text));
        }
        match Vec::from_iter(heard.iter().filter(|it| it.1.is_none()).map(|it| it.0))[..] {
            [] => Ok(heard.into_iter().filter_map(|(_, bytes)| bytes).collect()),
            ref absent => Err(self.absence(absent)),
        }
    }

    fn broadcast(&mut self, own: Option<&[u8]>) -> io::Result<Vec<u8>> {
        let bytes = match own {
            Some(own) => self.reply(Ok(own)).map(|()| own.into())?,
            None => self.wait(Self::look_for_reply)?.ok_or_else(|| {
                io::Error::other(format!(
                    "{}, or another process has this rank",
                    self.absence(&[0])
                ))
            })?,
        };
        // A rank that came at the last moment needs time for the next round.
        self.deadline = self.deadline.max(Instant::now() + 10 * GRACE);
        Ok(bytes)
    }

    fn conclude(&mut self) {
        if self.rank == 0 {
            self.clear();
        }
    }

    fn give_up(&mut self, why: &str) {
        if self.rank == 0 && !self.path.join(self.name(0)).exists() {
            // If it cannot be written, the others give up a little later by themselves.
            let _ = self.reply(Err(why));
        }
    }
}

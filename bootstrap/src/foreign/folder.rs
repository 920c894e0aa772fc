//! An exchange through a shared folder, for processes that no launcher started.
//!
//! Rank 0 writes `call`, with a fresh number for this run. Each rank answers with a file named
//! after that number, which holds a fresh number of its own, and believes only a reply that repeats
//! it. So no file of an earlier run is ever taken for one of this.
//!
//! Until all have joined, each rank holds the lock on its first file, by which its death is
//! noticed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::presence::{self, View};
use super::{Exchange, decode, encode, number};
use crate::key::random;
use crate::settings::START_TIMEOUT;

const CALL: &str = "oxmpi-call";
const USUAL_TIMEOUT: u32 = 300;
const LONGEST_PAUSE: Duration = Duration::from_millis(50);
/// How much longer than rank 0 the others wait, so that it can tell them who is missing.
const GRACE: Duration = Duration::from_secs(2);

/// How long rank 0 leaves its last word for the others to read, before it removes the run's files.
const PARTING: Duration = Duration::from_secs(1);

/// What a rank says: its number, the size that it was given, its view, and its bytes.
type Answer = (u32, u32, Option<View>, Vec<u8>);
/// What rank 0 says: the ranks' numbers, whether all have its view, and its bytes or why it has
/// given up.
type Reply = (Vec<Option<u32>>, bool, Result<Vec<u8>, String>);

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
    /// `None` if this rank takes no locks.
    view: Option<View>,
    /// This rank's first file, locked.
    held: Option<File>,
    /// The call, if rank 0 was seen to hold it.
    call: Option<File>,
    /// At rank 0, the ranks whose locks it can see.
    watched: Vec<u32>,
    /// Whether all that have answered would notice a death without being told.
    are_all_in_view: bool,
    has_lost_a_rank: bool,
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
    let own_number = u32::from_ne_bytes(random()?);
    let mut folder = Folder {
        view: View::try_out(&path.join(format!(".oxmpi-probe-{own_number:08x}"))),
        path,
        rank,
        size,
        run: u64::from_ne_bytes(random()?),
        own_number,
        numbers: vec![None; if rank == 0 { size as usize } else { 0 }],
        round: 0,
        said: None,
        seconds,
        deadline: Instant::now() + patience,
        held: None,
        call: None,
        watched: Vec::new(),
        are_all_in_view: rank == 0,
        has_lost_a_rank: false,
    };
    if rank == 0 {
        folder.clear(None);
        folder.held = Some(folder.write(CALL, &encode(&folder.run))?);
    }
    Ok(Box::new(folder))
}

impl Folder {
    fn patience(&self) -> Duration {
        Duration::from_secs(self.seconds.into())
    }

    fn name(&self, rank: u32) -> String {
        self.name_in(self.round, rank)
    }

    fn name_in(&self, round: u32, rank: u32) -> String {
        format!("oxmpi-{:016x}-{round}-{rank}", self.run)
    }

    /// Returns the file, locked. Nobody sees part of it, and no other user any of it.
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<File> {
        let draft =
            self.path.join(format!(".oxmpi-{:016x}-draft-{:08x}", self.run, self.own_number));
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
        if self.view.is_some() {
            file.try_lock()?;
        }
        file.write_all(bytes)?;
        // Closing a copy has NFS send the bytes.
        drop(file.try_clone()?);
        fs::rename(draft, self.path.join(name)).map(|()| file)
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

    /// Removes the files of one run, or of all. One that stays does no harm.
    fn clear(&self, only: Option<u64>) {
        let run_of = |name: &str| {
            if name == CALL {
                return Some(self.read(CALL).ok().flatten().unwrap_or_default());
            }
            let (run, _) = name.trim_start_matches('.').strip_prefix("oxmpi-")?.split_once('-')?;
            u64::from_str_radix(run, 16).ok().filter(|_| run.len() == 16)
        };
        // Another rank may be writing an answer to an earlier call.
        let is_spared = |name: &str| only.is_none() && name.starts_with('.');
        let is_ours = |name: &str| {
            !is_spared(name) && run_of(name).is_some_and(|run| only.is_none_or(|only| run == only))
        };
        let files = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let ours = files.filter(|file| file.file_name().to_str().is_some_and(is_ours));
        ours.for_each(|file| drop(fs::remove_file(file.path())));
    }

    /// Whether a watched rank has ended. Its file is missing if some rank has cleared up.
    fn has_ended(&self, rank: u32) -> bool {
        match File::open(self.path.join(self.name_in(1, rank))) {
            Ok(file) => presence::is_abandoned(&file),
            Err(error) => error.kind() == ErrorKind::NotFound,
        }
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

    fn answer(&mut self) -> io::Result<()> {
        let Some(said) = &self.said else { return Ok(()) };
        let answer = encode(&(self.own_number, self.size, &self.view, said));
        let file = self.write(&self.name(self.rank), &answer)?;
        if self.round == 1 {
            self.held = Some(file);
        }
        Ok(())
    }

    fn note_answer(&mut self, rank: u32, number: u32, view: Option<View>) {
        self.numbers[rank as usize] = Some(number);
        let is_in_view = view.is_some() && view == self.view;
        self.are_all_in_view &= is_in_view;
        if self.round == 1 && is_in_view {
            self.watched.push(rank);
        }
    }

    fn reply(&self, outcome: Result<&[u8], &str>) -> io::Result<()> {
        self.write(&self.name(0), &encode(&(&self.numbers, self.are_all_in_view, outcome)))
            .map(drop)
    }

    /// Rank 0's reply, if it has come. In the first round, this answers each new call.
    fn look_for_reply(&mut self) -> io::Result<Option<Vec<u8>>> {
        if self.round == 1
            && let Some(run) = self.read(CALL)?.filter(|&run| run != self.run)
        {
            // Rank 0 counts its time from about now.
            (self.run, self.deadline) = (run, Instant::now() + self.patience() + GRACE);
            // A run that has had its reply is not ours, and may be about to end.
            let is_open = !self.path.join(self.name(0)).exists();
            let call = File::open(self.path.join(CALL)).ok().filter(|_| is_open);
            self.call = call.filter(|call| !presence::is_abandoned(call));
            self.answer()?;
        }
        // This comes first, since rank 0 may reply and then end.
        let has_caller_ended = self.call.as_ref().is_some_and(presence::is_abandoned);
        let reply: Option<Reply> = self.read(&self.name(0))?;
        let is_for_us =
            |(numbers, ..): &Reply| numbers.get(self.rank as usize) == Some(&Some(self.own_number));
        let is_needed_elsewhere = matches!(reply, Some((_, false, _)));
        match reply.filter(is_for_us) {
            Some((_, are_all_in_view, outcome)) => {
                self.are_all_in_view = are_all_in_view && outcome.is_ok();
                outcome.map(Some).map_err(io::Error::other)
            }
            None if has_caller_ended => {
                if !is_needed_elsewhere {
                    self.clear(Some(self.run));
                }
                Err(io::Error::other("rank 0 has ended, or another process has this rank"))
            }
            None => Ok(None),
        }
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
                if let Some((number, size, view, bytes)) = answer {
                    folder.note_answer(*rank, number, view);
                    *place = Some(bytes);
                    disagreement = disagreement.or((size != folder.size).then_some((*rank, size)));
                }
            }
            folder.check_attendance()?;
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

    fn check_attendance(&mut self) -> io::Result<()> {
        let Some(&rank) = self.watched.iter().find(|&&rank| self.has_ended(rank)) else {
            return Ok(());
        };
        self.has_lost_a_rank = true;
        let is_certain = self.path.join(self.name_in(1, rank)).exists();
        let who = if is_certain { format!("rank {rank}") } else { "a rank".into() };
        Err(io::Error::other(format!("{who} ended before all had met")))
    }

    fn conclude(&mut self) {
        if self.rank == 0 {
            self.clear(None);
        }
        (self.held, self.call, self.are_all_in_view) = (None, None, false);
    }

    fn withdraw(&mut self) {
        if self.are_all_in_view {
            self.clear(Some(self.run));
        }
    }

    fn give_up(&mut self, why: &str) {
        if self.rank == 0 && !self.path.join(self.name(0)).exists() {
            // If it cannot be written, the others give up a little later by themselves.
            let _ = self.reply(Err(why));
        }
        if self.has_lost_a_rank || self.round > 1 {
            self.deadline = Instant::now() + PARTING;
            let have_all_gone = |it: &Self| it.watched.iter().all(|&rank| it.has_ended(rank));
            // Those that are slower see that the call is abandoned.
            let _ = self.wait(|folder| Ok(have_all_gone(folder).then_some(())));
            self.withdraw();
        }
    }
}

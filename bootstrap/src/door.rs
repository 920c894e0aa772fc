//! A listener that lets in only the holders of its key, and the way to call on one.
//!
//! The door sends a nonce. The caller answers with a proof over it and a nonce of its own, and the
//! door with a proof over that. Nothing else is read from a caller until then, and the door never
//! waits for one, so strangers can neither get in nor hold others up.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use os::poller::{Poller, wait_readable};
use os::process::DescriptorLimit;
use os::tcp::Reach;

use crate::key::{Key, Nonce, Proof, Side, random};
use crate::link::{Link, hung_up};

const ANSWER: usize = size_of::<Proof>() + size_of::<Nonce>();
const LISTENER: u64 = 0;
const STOP: u64 = u64::MAX;
/// How many callers and answers one call deals with, so that a flood cannot keep it.
const BATCH: usize = 64;
/// How often a caller that was turned away for lack of room comes back.
const ATTEMPTS: u32 = 1000;
/// The pauses before a caller comes back over TCP, in milliseconds. They are few, because the
/// address may be someone else's.
const PAUSES: [u64; 4] = [1, 10, 100, 1000];

/// The listening side.
#[derive(Debug)]
pub struct Door {
    key: Key,
    listener: Listener,
    poller: Poller,
    /// Callers that have not answered yet, by order of arrival.
    waiting: BTreeMap<u64, Caller>,
    arrivals: u64,
    room: usize,
}

#[derive(Debug)]
enum Listener {
    Unix(UnixListener),
    Tcp(TcpListener),
}

impl Listener {
    fn accept(&self) -> io::Result<UnixStream> {
        match self {
            Self::Unix(listener) => Ok(listener.accept()?.0),
            Self::Tcp(listener) => as_link_socket(listener.accept()?.0),
        }
    }
}

/// The calls of `os::socket` work on any connected socket.
fn as_link_socket(stream: TcpStream) -> io::Result<UnixStream> {
    stream.set_nodelay(true)?;
    Ok(OwnedFd::from(stream).into())
}

#[derive(Debug)]
struct Caller {
    socket: UnixStream,
    challenge: Nonce,
    answer: [u8; ANSWER],
    received: usize,
}

impl Door {
    /// Starts listening. Fails with `AddrInUse` if a door with this key is open.
    pub fn open(key: Key) -> io::Result<Self> {
        Self::new(key, Listener::Unix(os::socket::listen(&key.address())?))
    }

    /// Starts listening on a TCP port, and gives the addresses to [`dial`].
    pub fn open_tcp(key: Key, reach: Reach) -> io::Result<(Self, Vec<SocketAddr>)> {
        let (listener, addresses) = os::tcp::listen(reach)?;
        Ok((Self::new(key, Listener::Tcp(listener))?, addresses))
    }

    fn new(key: Key, listener: Listener) -> io::Result<Self> {
        let poller = Poller::new()?;
        match &listener {
            Listener::Unix(listener) => poller.add(listener, LISTENER)?,
            Listener::Tcp(listener) => poller.add(listener, LISTENER)?,
        }
        let room = (DescriptorLimit::current()?.soft / 8).max(4) as usize;
        Ok(Self { key, listener, poller, waiting: BTreeMap::new(), arrivals: 0, room })
    }

    /// The key that opens it.
    pub fn key(&self) -> Key {
        self.key
    }

    /// A set that is ready whenever [`Door::try_admit`] has something to do.
    pub fn events(&self) -> &Poller {
        &self.poller
    }

    /// Deals with callers without blocking, and gives the next that has proved itself.
    pub fn try_admit(&mut self) -> io::Result<Option<Link>> {
        for _ in 0..BATCH {
            match self.poller.try_next()? {
                None => break,
                Some(LISTENER) => self.challenge()?,
                Some(arrival) => match self.hear(arrival) {
                    None => {}
                    admitted => return Ok(admitted),
                },
            }
        }
        Ok(None)
    }

    fn challenge(&mut self) -> io::Result<()> {
        let socket = match self.listener.accept() {
            Ok(socket) => socket,
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => return Ok(()),
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
            // Out of descriptors, most likely.
            Err(error) => return self.turn_away_oldest().ok_or(error),
        };
        if self.waiting.len() >= self.room {
            self.turn_away_oldest();
        }
        let challenge = random()?;
        if os::socket::send(&socket, &challenge, None).is_ok() {
            self.arrivals += 1;
            self.poller.add(&socket, self.arrivals)?;
            let caller = Caller { socket, challenge, answer: [0; ANSWER], received: 0 };
            self.waiting.insert(self.arrivals, caller);
        }
        Ok(())
    }

    fn turn_away_oldest(&mut self) -> Option<()> {
        self.waiting.pop_first().map(|(_, caller)| self.poller.remove(&caller.socket))
    }

    fn hear(&mut self, arrival: u64) -> Option<Link> {
        let caller = self.waiting.get_mut(&arrival)?;
        let missing = &mut caller.answer[caller.received..];
        let count = os::socket::receive_plain(&caller.socket, missing).unwrap_or(0);
        caller.received += count;
        if count > 0 && caller.received < ANSWER {
            return None;
        }
        let Caller { socket, challenge, answer, .. } = self.waiting.remove(&arrival)?;
        self.poller.remove(&socket);
        let (proof, counter_challenge) = answer.split_at(size_of::<Proof>());
        if count == 0 || !self.key.verify(Side::Caller, &challenge, proof) {
            return None;
        }
        os::socket::send(&socket, &self.key.prove(Side::Door, counter_challenge), None).ok()?;
        Some(Link::from(socket))
    }
}

/// Waits for a caller that proves itself at one of `doors`. `None` once `stop` is readable.
pub(crate) fn admit(doors: &mut [Door], stop: BorrowedFd<'_>) -> io::Result<Option<Link>> {
    let poller = Poller::new()?;
    poller.add(stop, STOP)?;
    (0..).zip(&*doors).try_for_each(|(token, door)| poller.nest(door.events(), token))?;
    while let Some(token) = poller.next(None)?.filter(|&token| token != STOP) {
        if let Some(link) = doors[token as usize].try_admit()? {
            return Ok(Some(link));
        }
    }
    Ok(None)
}

impl Drop for Door {
    /// Refuses callers from now on, even if a forked child still holds the listener.
    fn drop(&mut self) {
        if let Listener::Unix(listener) = &self.listener {
            os::socket::stop_listening(listener);
        }
    }
}

/// Calls on the door that `key` opens, and waits to be let in. Fails with `ConnectionRefused` if
/// there is no such door, and with `TimedOut` at `deadline`.
pub(crate) fn call(key: &Key, deadline: Option<Instant>) -> io::Result<Link> {
    let address = key.address();
    for _ in 0..ATTEMPTS {
        if let Some(link) = knock(os::socket::connect(&address)?, key, deadline)? {
            return Ok(link);
        }
    }
    Err(hung_up())
}

/// Calls all `addresses` side by side, and keeps the first that proves to be the door of `key`.
/// If none does, the error says what happened at each, and is `TimedOut` if any did, or else
/// `ConnectionRefused` if any was.
pub fn dial(
    key: Key,
    addresses: &[SocketAddr],
    deadline: Option<Instant>,
) -> io::Result<(Link, SocketAddr)> {
    let (report, reports) = channel();
    for &address in addresses {
        let report = report.clone();
        // Nobody listens once another address has won.
        let attempt = move || drop(report.send((address, call_at(&key, address, deadline))));
        if addresses.len() == 1 {
            attempt();
        } else {
            os::thread::spawn_without_signals("oxmpi-dial", attempt)?;
        }
    }
    drop(report);
    let (mut kind, mut failures) = (ErrorKind::Other, Vec::new());
    for (address, outcome) in reports {
        match outcome {
            Ok(link) => return Ok((link, address)),
            Err(error) => {
                let is_telling =
                    [ErrorKind::TimedOut, ErrorKind::ConnectionRefused].contains(&error.kind());
                kind = if is_telling && kind != ErrorKind::TimedOut { error.kind() } else { kind };
                failures.push(format!("{address}: {error}"));
            }
        }
    }
    let text = if failures.is_empty() { "it has no address".into() } else { failures.join("; ") };
    Err(io::Error::new(kind, text))
}

fn call_at(key: &Key, address: SocketAddr, deadline: Option<Instant>) -> io::Result<Link> {
    let mut pauses = PAUSES.into_iter().map(Duration::from_millis);
    loop {
        let stream = match deadline.map(|end| end.checked_duration_since(Instant::now())) {
            None => TcpStream::connect(address),
            Some(left) => TcpStream::connect_timeout(&address, left.ok_or(ErrorKind::TimedOut)?),
        };
        let socket = as_link_socket(stream?)?;
        if deadline.is_none() {
            os::tcp::fail_on_silence(&socket, crate::link::SILENCE)?;
        }
        if let Some(link) = knock(socket, key, deadline)? {
            return Ok(link);
        }
        let refused = || io::Error::new(ErrorKind::PermissionDenied, "another listener answers");
        std::thread::sleep(pauses.next().ok_or_else(refused)?);
    }
}

/// `None` if the door hangs up.
fn knock(socket: UnixStream, key: &Key, deadline: Option<Instant>) -> io::Result<Option<Link>> {
    match introduce(&socket, key, deadline).map_err(|error| (error.kind(), error)) {
        Ok(()) => Ok(Some(Link::from(socket))),
        Err((ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe, _)) => Ok(None),
        Err((ErrorKind::ConnectionReset, _)) => Ok(None),
        Err((_, error)) => Err(error),
    }
}

fn introduce(socket: &UnixStream, key: &Key, deadline: Option<Instant>) -> io::Result<()> {
    let challenge: Nonce = read(socket, deadline)?;
    let counter_challenge: Nonce = random()?;
    let answer = [&key.prove(Side::Caller, &challenge)[..], &counter_challenge].concat();
    os::socket::send(socket, &answer, None)?;
    let proof: Proof = read(socket, deadline)?;
    if !key.verify(Side::Door, &counter_challenge, &proof) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the listener lacks the secret"));
    }
    Ok(())
}

pub(crate) fn read<const N: usize>(
    socket: &UnixStream,
    deadline: Option<Instant>,
) -> io::Result<[u8; N]> {
    let (mut bytes, mut received) = ([0; N], 0);
    while received < N {
        wait_readable([socket.as_fd()], deadline)?.ok_or(ErrorKind::TimedOut)?;
        match os::socket::receive_plain(socket, &mut bytes[received..])? {
            0 => return Err(hung_up()),
            count => received += count,
        }
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use super::*;
    use crate::protocol::{Request, Seat};
    use crate::service::Service;

    #[test]
    fn strangers_neither_get_in_nor_hold_others_up() {
        let key = Key::random().unwrap();
        let _service = Service::start(key, |link| link.send(&7_u8)).unwrap();
        let stranger = || os::socket::connect(&key.address()).unwrap();
        let (_silent, mut slow, mut wrong) = (stranger(), stranger(), stranger());
        slow.write_all(&[1; ANSWER - 1]).unwrap();
        wrong.write_all(&[1; ANSWER]).unwrap();
        assert_eq!(call(&key, None).unwrap().receive::<u8>().unwrap(), 7);
        let mut heard = Vec::new();
        wrong.read_to_end(&mut heard).unwrap();
        assert_eq!(heard.len(), size_of::<Nonce>());
    }

    #[test]
    fn a_full_door_turns_the_silent_away_and_admits_all_others() {
        let key = Key::random().unwrap();
        let mut door = Door::open(key).unwrap();
        door.room = 2;
        let _silent = [(); 5].map(|()| os::socket::connect(&key.address()).unwrap());
        let (_keep, stop) = UnixStream::pair().unwrap();
        let callers = [(); 20].map(|()| std::thread::spawn(move || call(&key, None)));
        for _ in &callers {
            assert!(admit(std::slice::from_mut(&mut door), stop.as_fd()).unwrap().is_some());
            assert!(door.waiting.len() <= 2);
        }
        assert!(callers.into_iter().all(|caller| caller.join().unwrap().is_ok()));
    }

    #[test]
    fn a_listener_without_the_secret_is_not_believed() {
        let key = Key::random().unwrap();
        let listener = os::socket::listen(&key.address()).unwrap();
        listener.set_nonblocking(false).unwrap();
        let caller = std::thread::spawn(move || call(&key, None));
        let (mut socket, _) = listener.accept().unwrap();
        socket.write_all(&[0; size_of::<Nonce>() + size_of::<Proof>()]).unwrap();
        assert_eq!(caller.join().unwrap().unwrap_err().kind(), ErrorKind::PermissionDenied);
    }

    #[test]
    fn fuzz_handshakes() {
        const SIGNS: &[u8] = &[0; ANSWER];
        let key = Key::random().unwrap();
        let mut door = Door::open(key).unwrap();
        let request = postcard::to_stdvec(&Request::Join(Seat { job: 1, rank: 2 })).unwrap();
        let sample = [SIGNS, &(request.len() as u32).to_le_bytes(), &request].concat();
        // The input is laid over the right answer, so zeros leave that whole. A request follows.
        mutants::fuzz(&[sample], |input| {
            let mut caller = os::socket::connect(&key.address()).unwrap();
            assert!(door.try_admit().unwrap().is_none());
            let challenge: Nonce = read(&caller, None).unwrap();
            let proof = key.prove(Side::Caller, &challenge).into_iter().chain(std::iter::repeat(0));
            caller.write_all(&Vec::from_iter(input.iter().zip(proof).map(|(a, b)| a ^ b))).unwrap();
            caller.shutdown(std::net::Shutdown::Write).unwrap();
            let link = door.try_admit().unwrap();
            let is_right = input.len() >= ANSWER && input.starts_with(&SIGNS[..size_of::<Proof>()]);
            assert!(link.is_some() == is_right && door.waiting.is_empty());
            link.is_some_and(|mut link| link.receive::<Request>().is_ok())
        });
    }
}

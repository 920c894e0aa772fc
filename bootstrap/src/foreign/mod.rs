//! Joining a job that another launcher started, or none did.
//!
//! An [`Exchange`] can pass a few bytes between ranks. Over it, rank 0 hears where all ranks are
//! and says what the job looks like. The first rank of each host then stands in for our agent: it
//! runs the host's switchboard. From there on the ranks watch each other, by a [`Pact`].

mod claim;
mod folder;
mod pact;
mod pmi;
mod pmix;
mod presence;
mod store;

use std::collections::HashMap;
use std::io;
use std::os::fd::OwnedFd;

use os::tcp::Reach;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::claim::Claim;
pub(crate) use self::pact::Pact;
use self::pact::{Post, Terms};
use crate::network::Network;
use crate::protocol::Welcome;
use crate::settings::{RENDEZVOUS, TRANSPORT, Transport};
use crate::switchboard::{Site, Tenancy};
use crate::{Capacity, Error, JobId, Key, Machine, Placement, Result, Switchboard, are_crowded};

/// A way for the ranks of a job to tell each other things. All call the same functions in turn.
trait Exchange: Send {
    /// This process's rank, the job's size, and which of its programs this is.
    fn identity(&self) -> (u32, u32, u32);

    /// Gives rank 0 what each of `senders` says. Only they have anything to say.
    fn gather(&mut self, own: Option<&[u8]>, senders: &[u32]) -> io::Result<Vec<Vec<u8>>>;

    /// Gives every rank what rank 0 says.
    fn broadcast(&mut self, own: Option<&[u8]>) -> io::Result<Vec<u8>>;

    /// Fails if a rank is known to have died before all have joined.
    fn check_attendance(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Says that all ranks have joined, so that nothing more will be exchanged.
    fn conclude(&mut self) {}

    /// Says that this process may exit.
    fn finalize(&mut self) {}

    /// Says that this process is about to exit, as all others have been told to.
    fn withdraw(&mut self) {}

    /// Says that this process cannot go on, so that nobody waits for it.
    fn give_up(&mut self, why: &str);
}

/// What [`join`] has found and set up.
pub(crate) struct Joined {
    pub rank: u32,
    pub welcome: Welcome,
    pub segment: OwnedFd,
    pub pact: Pact,
    pub switchboard: Option<(Switchboard, Tenancy)>,
}

/// What each rank tells rank 0.
#[derive(Serialize, Deserialize)]
struct Card {
    machine: Machine,
    capacity: Capacity,
}

/// What rank 0 makes of the cards.
#[derive(Serialize, Deserialize)]
struct Plan {
    job: JobId,
    secret: Key,
    placement: Placement,
    /// The first rank of each host.
    leaders: Vec<u32>,
    transport: Option<Transport>,
    cpus: u32,
}

/// Variables by which launchers give the size of a job.
const SIZE_VARIABLES: [&str; 4] =
    ["PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS", "OXMPI_SIZE"];

/// Joins the job that the environment tells of, if there is one and this process is a rank of it.
pub(crate) fn join() -> Result<Option<Joined>> {
    type Open = Box<dyn FnOnce() -> io::Result<Box<dyn Exchange>>>;
    let (means, open): (_, Open) = if let Some(path) = RENDEZVOUS.get()? {
        (format!("the rendezvous folder {path:?}"), Box::new(|| folder::open(path.into())))
    } else if pmix::is_offered() && (!pmi::is_offered() || number("OMPI_COMM_WORLD_SIZE").is_some())
    {
        // Both are offered where one launcher runs under another, and Slurm is the outer one.
        ("its launcher's PMIx".into(), Box::new(pmix::open))
    } else if pmi::is_offered() {
        ("its launcher's PMI".into(), Box::new(pmi::open))
    } else {
        return refuse_other_launchers().map(|()| None);
    };
    if Claim::is_held_by_an_ancestor() {
        return Ok(None);
    }
    let failure =
        |error| Error::Foreign(format!("cannot find the other ranks by {means}: {error}"));
    let (claim, mut exchange) = (Claim::new()?, open().map_err(failure)?);
    match take_seat(&mut *exchange) {
        Ok((mut seat, post)) => {
            seat.pact.begin(post, exchange, claim)?;
            Ok(Some(seat))
        }
        Err(error) => {
            exchange.give_up(&error.to_string());
            Err(failure(error))
        }
    }
}

/// N worlds of one in place of one world of N would compute nonsense in silence.
fn refuse_other_launchers() -> Result<()> {
    for name in SIZE_VARIABLES {
        if let Some(size @ 2..) = number(name) {
            let advice = match name {
                "SLURM_STEP_NUM_TASKS" => "give srun --mpi=pmi2 or --mpi=pmix",
                "OXMPI_SIZE" => "OXMPI_RENDEZVOUS must name a folder",
                _ => "its launcher must offer PMI or PMIx",
            };
            let text =
                format!("{name} says that this job has {size} ranks, but to join it {advice}");
            return Err(Error::Foreign(text));
        }
    }
    Ok(())
}

fn number(variable: &str) -> Option<u32> {
    std::env::var(variable).ok()?.trim().parse().ok()
}

fn take_seat(exchange: &mut dyn Exchange) -> io::Result<(Joined, Post)> {
    let (rank, size, appnum) = exchange.identity();
    let card = Card { machine: Machine::this(), capacity: Capacity::own() };
    let plan: Plan = by_rank_zero(exchange, Some(card), &Vec::from_iter(0..size), Plan::new)?;
    let host = plan.placement.host_of(rank);
    let (hosts, is_leader) = (plan.leaders.len(), plan.leaders[host as usize] == rank);
    let mut site = Site::here(plan.secret.derive("switchboard", host));
    let mut network = Network::on_one_host(site.clone(), size, plan.secret.fingerprint());
    (network.placement, network.transport) = (plan.placement, plan.transport);
    let neighbours = network.placement.ranks_on(host).len();
    let terms = Terms { secret: plan.secret, rank, host, hosts, neighbours };
    let (mut post, mut switchboard) = (Post::open(terms, is_leader)?, None);
    if is_leader {
        let board = Switchboard::open(site.key, false)?;
        let tenancy = board.lodge(plan.job, os::Segment::sparse()?);
        switchboard = Some((board, tenancy));
        if hosts > 1 || network.shuns_memory() {
            site.open(if hosts > 1 { Reach::Everywhere } else { Reach::Loopback })?;
        }
    }
    let own = is_leader.then_some(site);
    let (sites, head) =
        by_rank_zero(exchange, own, &plan.leaders, |sites| Ok((sites, post.addresses.clone())))?;
    network.sites = sites;
    let segment = network.site_of(rank).fetch(plan.job)?;
    post.connect(&head, &network)?;
    let welcome = Welcome::unaided(plan.job, network, plan.cpus).map_err(io::Error::other)?;
    let (welcome, pact) = (Welcome { appnum, ..welcome }, Pact::default());
    Ok((Joined { rank, welcome, segment, pact, switchboard }, post))
}

/// Gives every rank what rank 0 makes of what `senders` say.
fn by_rank_zero<T: Serialize + DeserializeOwned, U: Serialize + DeserializeOwned>(
    exchange: &mut dyn Exchange,
    own: Option<T>,
    senders: &[u32],
    decide: impl FnOnce(Vec<T>) -> io::Result<U>,
) -> io::Result<U> {
    let heard = exchange.gather(own.as_ref().map(encode).as_deref(), senders)?;
    let decision = (exchange.identity().0 == 0).then(|| {
        let heard = heard.iter().map(|bytes| decode(bytes)).collect::<io::Result<_>>();
        encode(&heard.and_then(decide).map_err(|error| error.to_string()))
    });
    let decision: std::result::Result<U, String> =
        decode(&exchange.broadcast(decision.as_deref())?)?;
    decision.map_err(io::Error::other)
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data serialises")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    let garbled = |_| io::Error::other("a rank's message is garbled: is it another version?");
    postcard::from_bytes(bytes).map_err(garbled)
}

impl Plan {
    fn new(cards: Vec<Card>) -> io::Result<Self> {
        let (mut places, mut hosts) = (HashMap::new(), Vec::<(u32, Capacity, u32)>::new());
        let place = |(rank, Card { machine, capacity })| {
            let host = *places.entry(machine).or_insert(hosts.len());
            match hosts.get_mut(host) {
                Some((_, all, ranks)) => {
                    all.merge(&capacity);
                    *ranks += 1;
                }
                None => hosts.push((rank, capacity, 1)),
            }
            host as u32
        };
        let placement = Placement::new(&Vec::from_iter((0..).zip(cards).map(place)));
        let transport = TRANSPORT.get().map_err(io::Error::other)?;
        if transport == Some(Transport::Shm) && hosts.len() > 1 {
            return Err(io::Error::other("the transport is shm, but they are on several hosts"));
        }
        Ok(Self {
            job: JobId::random(are_crowded(hosts.iter().map(|(_, cpus, ranks)| (cpus, *ranks))))?,
            secret: Key::random()?,
            placement,
            leaders: hosts.iter().map(|(leader, ..)| *leader).collect(),
            transport,
            cpus: hosts.iter().map(|(_, capacity, _)| capacity.usable).sum(),
        })
    }
}

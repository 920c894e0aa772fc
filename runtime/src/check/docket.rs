//! What travels with a checked message. That of a message of one basic type fills one cell of a
//! ring.

use datatype::{Datatype, Predefined};
use pml::{Envelope, JobId, ProcessId};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::call::{Call, Form};
use super::signature::{Signature, sole_type};
use super::{instance, name_comm, name_process};

/// The calls that send, by their number in a docket.
const FAMILIES: [&str; 6] = ["Send", "Bsend", "Ssend", "Rsend", "Sendrecv", "Sendrecv_replace"];
const FORMS: [Form; 3] = [Form::Blocking, Form::Nonblocking, Form::Persistent];

/// In the place of a basic type, it says that a whole signature follows the head.
const MIXED: u16 = u16::MAX;
const NO_RECEIPT: i32 = -1;

#[derive(Clone, Copy, FromBytes, Immutable, IntoBytes)]
#[repr(C)]
struct Head {
    job: u64,
    bytes: u64,
    rank: u32,
    receipt: i32,
    basic: u16,
    family: u16,
    form: u32,
}

/// Writes the docket of `bytes` bytes of `datatype`, and hands it to `send`.
#[inline]
pub fn write<T>(
    Call(family, form): Call,
    (datatype, bytes): (&Datatype, usize),
    receipt: Option<i32>,
    send: impl FnOnce(&[u8]) -> T,
) -> T {
    let ProcessId { job, rank } = instance().process();
    let head = Head {
        job: job.0,
        bytes: bytes as u64,
        rank,
        receipt: receipt.unwrap_or(NO_RECEIPT),
        basic: sole_type(datatype).map_or(MIXED, |basic| basic as u16),
        family: FAMILIES.iter().position(|known| *known == family).expect("it sends") as u16,
        form: form as u32,
    };
    if head.basic != MIXED {
        return send(head.as_bytes());
    }
    let whole = postcard::to_extend(&Signature::of(datatype, bytes), head.as_bytes().to_vec());
    send(&whole.expect("it is plain data"))
}

/// A docket that has come.
pub struct Docket<'a> {
    head: Head,
    rest: &'a [u8],
}

impl<'a> Docket<'a> {
    #[inline]
    pub fn parse(bytes: &'a [u8]) -> Self {
        let (head, rest) = Head::read_from_prefix(bytes).expect("a peer sent a docket of ours");
        Self { head, rest }
    }

    #[inline]
    pub fn sender(&self) -> ProcessId {
        ProcessId { job: JobId(self.head.job), rank: self.head.rank }
    }

    /// The tag of the receipt, if the send is held.
    #[inline]
    pub fn receipt(&self) -> Option<i32> {
        Some(self.head.receipt).filter(|&tag| tag != NO_RECEIPT)
    }

    /// Whether both the message and `datatype` are all of one basic type, and the same one.
    #[inline]
    pub fn plainly_suits(&self, datatype: &Datatype) -> bool {
        sole_type(datatype).is_some_and(|basic| basic as u16 == self.head.basic)
    }

    pub fn signature(&self) -> Signature {
        match Predefined::ALL.get(usize::from(self.head.basic)) {
            Some(&basic) => Signature::of(Datatype::predefined(basic), self.head.bytes as usize),
            None => postcard::from_bytes(self.rest).expect("a peer sent a docket of ours"),
        }
    }

    pub fn describe(&self, Envelope { context, tag, .. }: Envelope) -> String {
        let call = Call(FAMILIES[usize::from(self.head.family)], FORMS[self.head.form as usize]);
        let (sender, comm) = (name_process(self.sender()), name_comm(context));
        format!("{call} in {sender} sent {} with tag {tag} on {comm}", self.signature())
    }
}

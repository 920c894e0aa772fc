//! Type signatures, small enough to send.

use std::fmt;

use datatype::{Datatype, Predefined};
use pml::Context;
use serde::{Deserialize, Serialize};

/// The runs that a report shows.
const SHOWN: usize = 3;

/// The basic types of some data, as runs of one type.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Signature {
    bytes: usize,
    /// Each with its bytes.
    first: [Option<(Predefined, usize)>; SHOWN],
    /// A hash of any further runs.
    rest: Option<u64>,
    has_packed: bool,
}

/// The basic type of all elements, if they have the same.
#[inline]
pub fn sole_type(datatype: &Datatype) -> Option<Predefined> {
    datatype.basic().filter(|basic| !basic.is_pair())
}

impl Signature {
    /// That of the first `bytes` packed bytes of an array of `datatype`.
    pub fn of(datatype: &Datatype, bytes: usize) -> Self {
        let mut signature = Self { bytes, ..Self::default() };
        match sole_type(datatype) {
            _ if bytes == 0 => {}
            Some(basic) => signature.push((basic, bytes)),
            None => {
                let (mut left, mut open) = (bytes, None::<(Predefined, usize)>);
                for (basic, count) in datatype.elements(bytes.div_ceil(datatype.size())) {
                    let len = left.min(count * basic.size());
                    match &mut open {
                        _ if len == 0 => break,
                        Some((same, so_far)) if *same == basic => *so_far += len,
                        _ => open
                            .replace((basic, len))
                            .into_iter()
                            .for_each(|run| signature.push(run)),
                    }
                    left -= len;
                }
                open.into_iter().for_each(|run| signature.push(run));
            }
        }
        signature
    }

    fn push(&mut self, (basic, len): (Predefined, usize)) {
        self.has_packed |= basic == Predefined::Packed;
        match self.first.iter_mut().find(|place| place.is_none()) {
            Some(place) => *place = Some((basic, len)),
            None => {
                let so_far = Context::from_bits(self.rest.unwrap_or(0));
                self.rest = Some(so_far.derive(basic as u64).derive(len as u64).bits());
            }
        }
    }

    pub fn first_type(&self) -> Option<Predefined> {
        self.first[0].map(|(basic, _)| basic)
    }

    /// `MPI_PACKED` matches any type by the standard, and `MPI_BYTE` by custom.
    fn is_untyped(&self) -> bool {
        self.has_packed || matches!(self.first, [Some((Predefined::Byte, _)), None, _])
    }

    /// Whether data that is sent as one may be received as the other.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let is_same = (self.first, self.rest) == (other.first, other.rest);
        self.bytes == other.bytes && (is_same || self.is_untyped() || other.is_untyped())
    }
}

impl From<coll::Buffer<'_>> for Signature {
    fn from(buffer: coll::Buffer) -> Self {
        Self::of(buffer.datatype, buffer.packed_len())
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self.first.iter().flatten();
        let runs =
            runs.map(|(basic, len)| format!("{} x {}", len.div_ceil(basic.size()), basic.name()));
        let more = self.rest.map(|_| format!("... ({} bytes)", self.bytes));
        match &runs.chain(more).collect::<Vec<_>>()[..] {
            [] => f.write_str("no data"),
            parts => f.write_str(&parts.join(" + ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use Predefined::{Byte, Double, DoubleInt, Float, Int, TwoInt};

    use super::*;

    fn of(basic: Predefined, bytes: usize) -> Signature {
        Signature::of(Datatype::predefined(basic), bytes)
    }

    #[test]
    fn only_the_basic_types_count() {
        assert!(of(TwoInt, 12).agrees_with(&of(Int, 12)));
        assert!(of(DoubleInt, 8).agrees_with(&of(Double, 8)));
        assert!(of(Byte, 8).agrees_with(&of(Double, 8)));
        assert!(of(Int, 0).agrees_with(&of(Float, 0)));
        assert!(!of(Int, 8).agrees_with(&of(Float, 8)));
        assert!(!of(Byte, 8).agrees_with(&of(Double, 16)));
    }

    #[test]
    fn a_long_one_is_shown_in_part() {
        let text = "1 x MPI_DOUBLE + 1 x MPI_INT + 1 x MPI_DOUBLE + ... (36 bytes)";
        assert_eq!(of(DoubleInt, 36).to_string(), text);
    }
}

//! The secret that both locates a listener and opens it.

use std::fmt;
use std::io;
use std::str::FromStr;

use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub(crate) type Nonce = [u8; 16];
pub(crate) type Proof = [u8; 32];

/// Which end of a connection a proof comes from, so that neither can be echoed as the other.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Caller,
    Door,
}

/// All that is needed to find a [`Door`](crate::Door) and be let in.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub(crate) [u8; 16]);

impl Key {
    /// Draws a new secret.
    pub fn random() -> io::Result<Self> {
        random().map(Self)
    }

    /// A key that anyone who knows `text` can make.
    pub(crate) fn from_text(text: &[u8]) -> Self {
        let digest = Sha256::digest(text);
        Self(std::array::from_fn(|index| digest[index]))
    }

    /// A key of its own for each `purpose` and `number`, from which this one cannot be found. Hosts
    /// differ in their keys, so a caller knows whom it has reached.
    pub(crate) fn derive(&self, purpose: &str, number: u32) -> Self {
        Self::from_text(&[&self.0[..], &number.to_le_bytes(), purpose.as_bytes()].concat())
    }

    /// A number that stands for the key, and tells nothing of it.
    pub fn fingerprint(&self) -> u64 {
        u128::from_le_bytes(self.derive("fingerprint", 0).0) as u64
    }

    /// The socket's name. Other users can list it, so it is a one-way function of the secret.
    pub(crate) fn address(&self) -> String {
        format!("oxmpi-{}", Self::from_text(&self.0))
    }

    pub(crate) fn prove(&self, side: Side, challenge: &[u8]) -> Proof {
        self.mac(side, challenge).finalize().into_bytes().into()
    }

    pub(crate) fn verify(&self, side: Side, challenge: &[u8], proof: &[u8]) -> bool {
        self.mac(side, challenge).verify_slice(proof).is_ok()
    }

    fn mac(&self, side: Side, challenge: &[u8]) -> Hmac<Sha256> {
        let mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes keys of any length");
        mac.chain_update([side as u8]).chain_update(challenge)
    }
}

pub(crate) fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes)
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Key(..)")
    }
}

impl FromStr for Key {
    type Err = io::Error;

    fn from_str(text: &str) -> io::Result<Self> {
        let malformed = |_| io::Error::new(io::ErrorKind::InvalidInput, "malformed key");
        hex::FromHex::from_hex(text).map(Self).map_err(malformed)
    }
}

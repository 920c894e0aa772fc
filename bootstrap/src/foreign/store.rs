//! An exchange on top of a launcher's store of keys and values, which is what PMI and PMIx offer.

use std::io;

use super::Exchange;

/// The most bytes in one value. In hexadecimal, they fit the least room that a launcher gives.
const PIECE: usize = 480;

/// Marks a value that another follows.
const MORE: char = 'm';

/// Text that any rank can read once all have passed a fence.
pub(super) trait Store: Send {
    /// As [`Exchange::identity`].
    fn identity(&self) -> (u32, u32, u32);
    /// No two ranks use the same key.
    fn put(&mut self, key: &str, value: &str) -> io::Result<()>;
    fn fence(&mut self) -> io::Result<()>;
    fn get(&mut self, rank: u32, key: &str) -> io::Result<String>;
    fn finalize(&mut self);
    /// Says that this process is about to exit, as all others have been told to.
    fn withdraw(&mut self) {}
    fn abort(&mut self, why: &str);
}

pub(super) struct Stored<S> {
    store: S,
    round: u32,
}

impl<S: Store + 'static> Stored<S> {
    pub(super) fn boxed(store: S) -> Box<dyn Exchange> {
        Box::new(Self { store, round: 0 })
    }

    fn key(&self, rank: u32, piece: usize) -> String {
        format!("oxmpi-{}-{rank}-{piece}", self.round)
    }

    fn publish(&mut self, own: Option<&[u8]>) -> io::Result<()> {
        self.round += 1;
        let mut pieces = own.iter().flat_map(|bytes| bytes.chunks(PIECE)).enumerate().peekable();
        while let Some((piece, bytes)) = pieces.next() {
            let mut value = hex::encode(bytes);
            value.extend(pieces.peek().map(|_| MORE));
            self.store.put(&self.key(self.store.identity().0, piece), &value)?;
        }
        self.store.fence()
    }

    fn read(&mut self, rank: u32) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for piece in 0.. {
            let value = self.store.get(rank, &self.key(rank, piece))?;
            bytes.extend(hex::decode(value.trim_end_matches(MORE)).map_err(io::Error::other)?);
            if !value.ends_with(MORE) {
                break;
            }
        }
        Ok(bytes)
    }
}

impl<S: Store + 'static> Exchange for Stored<S> {
    fn identity(&self) -> (u32, u32, u32) {
        self.store.identity()
    }

    fn gather(&mut self, own: Option<&[u8]>, senders: &[u32]) -> io::Result<Vec<Vec<u8>>> {
        self.publish(own)?;
        let senders = if self.identity().0 == 0 { senders } else { &[] };
        senders.iter().map(|&rank| self.read(rank)).collect()
    }

    fn broadcast(&mut self, own: Option<&[u8]>) -> io::Result<Vec<u8>> {
        self.publish(own)?;
        own.map_or_else(|| self.read(0), |own| Ok(own.into()))
    }

    fn finalize(&mut self) {
        self.store.finalize();
    }

    fn withdraw(&mut self) {
        self.store.withdraw();
    }

    fn give_up(&mut self, why: &str) {
        // The launcher may kill this process before it can say anything.
        os::stdio::complain(format!("rank {} cannot join its job: {why}", self.identity().0));
        self.store.abort("a rank cannot join its job");
    }
}

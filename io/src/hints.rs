//! The hints that change what a file does.

use std::ops::RangeInclusive;

/// More aggregators than this only contend for one file's lock in the kernel.
const DEFAULT_AGGREGATORS: u32 = 8;

const BUFFER_SIZES: RangeInclusive<u64> = 1..=1 << 30;

/// The hints in force. A collective access follows those of rank 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hints {
    pub(crate) collective_buffering: bool,
    pub(crate) buffer_size: u32,
    pub(crate) aggregators: u32,
    /// Those of a new file, before the umask.
    pub(crate) permissions: Option<u32>,
    ranks: u32,
}

impl Hints {
    /// The defaults for a file that so many ranks share.
    pub fn new(ranks: u32) -> Self {
        Self {
            collective_buffering: true,
            buffer_size: 4 << 20,
            aggregators: ranks.min(DEFAULT_AGGREGATORS),
            permissions: None,
            ranks,
        }
    }

    /// Takes a hint. As MPI asks, one that is unknown or makes no sense is ignored.
    pub fn set(&mut self, key: &str, value: &str) {
        let value = value.trim();
        let number = |range: RangeInclusive<u64>| {
            let number = value.parse::<u64>().ok().filter(|number| number >= range.start())?;
            Some(number.min(*range.end()) as u32)
        };
        match key {
            "collective_buffering" => {
                self.collective_buffering = value.parse().unwrap_or(self.collective_buffering);
            }
            "cb_buffer_size" => self.buffer_size = number(BUFFER_SIZES).unwrap_or(self.buffer_size),
            "cb_nodes" => {
                self.aggregators = number(1..=self.ranks.into()).unwrap_or(self.aggregators);
            }
            "file_perm" => {
                let bits = u32::from_str_radix(value, 8).ok().filter(|&bits| bits <= 0o777);
                self.permissions = bits.or(self.permissions);
            }
            _ => {}
        }
    }

    /// Each key with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, String)> {
        let always = [
            ("collective_buffering", self.collective_buffering.to_string()),
            ("cb_buffer_size", self.buffer_size.to_string()),
            ("cb_nodes", self.aggregators.to_string()),
        ];
        always.into_iter().chain(self.permissions.map(|bits| ("file_perm", format!("{bits:04o}"))))
    }
}

//! Telling what the ranks find under `--check`.

use std::collections::BTreeMap;

use bootstrap::protocol::{Finding, Gravity, MISTAKEN, Seat};

use super::symbols::Symbols;
use super::{Scene, name_ranks};
use crate::failure::Failure;

/// The most mistakes, and the most different warnings, that are printed.
const SHOWN: usize = 20;

#[derive(Default)]
pub struct Mistakes {
    count: usize,
    any_unreceived: bool,
    any_fatal: bool,
    /// The picture of the first time that the job stood still with sends held.
    standstill: Option<String>,
    warnings: BTreeMap<String, Vec<Seat>>,
    symbols: Symbols,
}

impl Mistakes {
    /// Gives what to say now. Warnings wait for the end, when ranks with the same one share a line.
    pub fn hear(&mut self, seat: Seat, finding: Finding) -> Option<String> {
        if finding.gravity == Gravity::Warning {
            self.warnings.entry(finding.text).or_default().push(seat);
            return None;
        }
        self.count += 1;
        self.any_unreceived |= finding.gravity == Gravity::Unreceived;
        (self.count <= SHOWN).then(|| describe(seat, &finding, &mut self.symbols))
    }

    /// It counts once, however many ranks come upon it.
    pub fn note_fatal(&mut self) {
        self.any_fatal = true;
    }

    pub fn note_standstill(&mut self, scene: &Scene) {
        let headline = "mistake: the program works only because sends are buffered. Without that:";
        self.standstill.get_or_insert_with(|| scene.picture(headline));
    }

    /// `failures` has what has ended the job, if anything has.
    pub fn conclude(mut self, last_words: &mut Vec<String>, failures: &mut Vec<Failure>) {
        let warnings = self.warnings.into_iter().take(SHOWN);
        last_words.extend(
            warnings.map(|(text, seats)| format!("warning in {}: {text}", name_ranks(seats))),
        );
        // Held sends were the cause only if the job has come to its end once they were let go.
        if let Some(picture) =
            self.standstill.filter(|_| failures.is_empty() && !self.any_unreceived)
        {
            self.count += 1;
            last_words.push(picture);
        }
        // A fatal mistake that is the only one speaks for itself.
        if self.count == 0 {
            return;
        }
        let text = match self.count + usize::from(self.any_fatal) {
            1 => "--check found 1 mistake".into(),
            count @ ..=SHOWN => format!("--check found {count} mistakes"),
            count => format!("--check found {count} mistakes, and has shown the first of them"),
        };
        failures.push(Failure::new(MISTAKEN, text));
    }
}

/// The failure for a finding that ends the job.
pub fn fatal(seat: Seat, finding: &Finding) -> Failure {
    Failure::new(MISTAKEN, describe(seat, finding, &mut Symbols::default()))
}

fn describe(seat: Seat, Finding { text, stack, .. }: &Finding, symbols: &mut Symbols) -> String {
    let call = if stack.is_empty() { String::new() } else { format!(", {}", symbols.call(stack)) };
    format!("mistake in {}{call}: {text}", name_ranks([seat]))
}

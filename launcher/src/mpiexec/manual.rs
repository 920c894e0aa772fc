//! The help text and the manual page, both written from the tables of flags and settings.

use bootstrap::settings;

use super::flags::{GROUPS, IGNORED};
use crate::VERSION;

const SYNOPSIS: &str = "mpiexec [FLAGS] PROGRAM [ARGUMENTS] [: [FLAGS] PROGRAM [ARGUMENTS]]...";
const SUMMARY: &str = "Runs an MPI job. Every flag takes one dash or two.";

const STATUSES: &[(&str, &str)] = &[
    ("0", "Every rank exited with 0"),
    ("N", "The status of the first rank that failed, or the code given to MPI_Abort"),
    ("128+N", "Signal N killed a rank, or ended the launcher"),
    ("1", "A rank ended without MPI_Finalize, output could not be written, or a host was lost"),
    ("2", "A bad flag or setting"),
    ("122", "-check found a mistake"),
    ("123", "A deadlock"),
    ("124", "The time limit"),
    ("126, 127", "The program cannot be run, or was not found"),
];

pub fn help() -> String {
    let mut text = format!("Usage: {SYNOPSIS}\n{SUMMARY}\n");
    for (title, flags) in GROUPS {
        text += &format!("\n{title}:\n");
        text.extend(flags.iter().map(|flag| format!("  {:<40} {}\n", flag.spelling(), flag.help)));
    }
    text += "\nAccepted and ignored:\n";
    text.extend(IGNORED.iter().map(|flag| format!("  {}\n", flag.spelling())));
    text
}

/// The source of `mpiexec(1)`.
pub fn page() -> String {
    let mut page = format!(".TH MPIEXEC 1 \"\" \"oxmpi {VERSION}\"\n.nh\n.ad l\n");
    page += ".SH NAME\nmpiexec, mpirun \\- run an MPI job\n";
    page += &format!(".SH SYNOPSIS\n{SYNOPSIS}\n.SH DESCRIPTION\n{SUMMARY}\n.SH OPTIONS\n");
    for (title, flags) in GROUPS {
        page += &format!(".SS {title}\n");
        page.extend(flags.iter().map(|flag| entry(&flag.spelling(), flag.help)));
    }
    page += ".SS Accepted and ignored\n";
    page.extend(IGNORED.iter().map(|flag| format!(".PP\n{}\n", troff(&flag.spelling()))));
    page += ".SH ENVIRONMENT\n";
    for setting in settings::ALL {
        let meaning = format!("{}. Default: {}.", setting.help(), setting.default());
        page += &entry(setting.name(), &meaning);
    }
    page += ".SH EXIT STATUS\n";
    page.extend(STATUSES.iter().map(|(status, cause)| entry(status, cause)));
    page
}

fn entry(term: &str, meaning: &str) -> String {
    format!(".TP\n\\fB{}\\fR\n{}\n", troff(term), troff(meaning))
}

/// A line that troff prints as it is, with dashes that can be pasted into a shell.
fn troff(line: &str) -> String {
    format!("\\&{}", line.replace('\\', "\\e").replace('-', "\\-"))
}

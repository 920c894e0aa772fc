//! Runs shell scripts with our commands on the path.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use os::backend::VARIABLE as BACK_END;

/// What a script did.
#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// `gone PID...` waits for processes to end, `in_state LETTER PID...` for them to reach a state,
/// and `await FILE...` for files to have contents.
const HELPERS: &str = r#"
gone() { for p; do while grep -qs '^State:.[^Z]' /proc/$p/status; do sleep 0.01; done; done; }
in_state() { s=$1; shift; for p; do until grep -q "^State:.$s" /proc/$p/status; do sleep 0.01; done; done; }
await() { for f; do until [ -s "$f" ]; do sleep 0.01; done; done; }
"#;

/// Runs `script` in an empty folder, under a time limit. `member` is the example of that name, and
/// `$BUILT` the folder of our programs.
pub fn sh(script: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let built = Path::new(env!("CARGO_BIN_EXE_mpiexec")).parent().unwrap();
    let tools = tempfile::tempdir().unwrap();
    symlink(built.join("examples/member"), tools.path().join("member")).unwrap();
    let path = format!("{}:{}:/usr/bin:/bin", built.display(), tools.path().display());
    let output = Command::new("timeout")
        .args(["-k", "5", "120", "sh", "-c", &format!("{HELPERS}{script}")])
        .env_clear()
        .envs([("PATH", path.as_ref()), ("BUILT", built)])
        .envs(std::env::var_os(BACK_END).map(|value| (BACK_END, value)))
        .current_dir(&folder)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let status = output.status.code().unwrap();
    Outcome { status, out: text(&output.stdout), err: text(&output.stderr) }
}

/// Checks that `script` succeeds in silence but for `expected`.
#[track_caller]
pub fn prints(script: &str, expected: &str) {
    let Outcome { status, out, err } = sh(script);
    assert_eq!((status, out.as_str(), err.as_str()), (0, expected, ""), "{script}");
}

/// Checks that `script` ends with `status` and one line of error that holds `cause`.
#[track_caller]
pub fn fails(script: &str, status: i32, cause: &str) {
    let outcome = sh(script);
    let as_expected = outcome.err.lines().count() == 1 && outcome.err.contains(cause);
    assert!(outcome.status == status && as_expected, "{script}: {outcome:?}");
}

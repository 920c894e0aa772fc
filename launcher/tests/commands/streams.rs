use crate::support::{fails, prints};

#[test]
fn lines_stay_whole() {
    // awk writes blocks of 4096 bytes, which end in the middle of lines.
    let rank =
        r#"awk 'BEGIN { for (i = 0; i < 20000; i++) print ENVIRON["PMI_RANK"] "-0123456789" }'"#;
    let script = format!("mpiexec -n 3 {rank} | sort | uniq -c | xargs");
    prints(&script, "20000 0-0123456789 20000 1-0123456789 20000 2-0123456789\n");
}

#[test]
fn bytes_pass_through_rank_zero_unchanged() {
    prints("head -c 100000000 /dev/urandom > in; cat in | mpiexec -n 3 cat | cmp - in", "");
    prints("echo x | mpiexec -l -stdin 1 -n 3 cat", "[1] x\n");
    prints("echo x | mpiexec -stdin none cat", "");
}

#[test]
fn input_that_no_rank_reads_is_left_alone() {
    prints("echo left | { mpiexec true; cat; }", "left\n");
}

#[test]
fn a_prompt_shows_before_its_answer() {
    let rank = r#"sh -c 'printf "name? "; read name; echo "hello $name"'"#;
    prints(
        &format!("{{ await out; echo Ada; }} | mpiexec {rank} > out; cat out"),
        "name? hello Ada\n",
    );
}

#[test]
fn a_terminal_reaches_rank_zero() {
    let script = r#"python3 -c 'if True:
        import os, pty
        pid, terminal = pty.fork()
        if pid == 0:
            os.execvp("mpiexec", ["mpiexec", "-n", "2", "sh", "-c", "cat >> typed"])
        os.write(terminal, b"hello\n\x04")
        print(os.waitpid(pid, 0)[1])'; cat typed"#;
    prints(script, "0\nhello\n");
}

#[test]
fn labels_and_errors_go_where_they_are_told() {
    let rank = "sh -c 'echo out; echo err >&2'";
    prints(
        &format!("mpiexec -n 2 -l {rank} 2> err | sort; sort err"),
        "[0] out\n[1] out\n[0] err\n[1] err\n",
    );
    prints(
        &format!("mpiexec -prepend-pattern '%r>' --output merge {rank} | sort"),
        "0>err\n0>out\n",
    );
}

#[test]
fn a_reader_that_leaves_does_no_harm() {
    let rank = "sh -c 'seq 200000; exit 6'";
    prints(
        &format!("{{ mpiexec -n 2 {rank} 2> err; echo $? > status; }} | true; cat status"),
        "6\n",
    );
    prints("mpiexec -n 2 seq 200000 >&- <&-", "");
    prints("mpiexec yes 2> err | head -1", "y\n");
}

#[test]
fn output_that_cannot_be_written_is_a_failure() {
    fails("mpiexec echo x > /dev/full", 1, "cannot write the job's output: No space left");
}

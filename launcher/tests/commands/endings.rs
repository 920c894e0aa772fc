use crate::support::{fails, prints};

#[test]
fn the_first_failure_ends_the_job_and_sets_the_status() {
    fails("mpiexec -n 2 sleep 999 : sh -c 'exit 7'", 7, "rank 2 exited with code 7");
    fails("mpiexec sh -c 'kill -9 $$' : sleep 999", 137, "rank 0 was killed by signal 9 (SIGKILL)");
    fails("mpiexec sh -c 'kill -40 $$'", 168, "rank 0 was killed by signal 40");
}

#[test]
fn a_rank_that_ignores_sigterm_is_killed_with_its_children() {
    let stubborn = "sh -c 'trap \"\" TERM; sleep 999 & echo $! > pid; wait'";
    let failing = "sh -c 'until [ -s pid ]; do sleep 0.01; done; exit 3'";
    prints(&format!("mpiexec {stubborn} : {failing} 2> err; echo $?; gone $(cat pid)"), "3\n");
}

#[test]
fn an_abort_gives_its_code() {
    fails("mpiexec member hang : member abort 42", 42, "rank 1 aborted the job: as asked");
    fails("mpiexec -n 8 sh -c 'member abort 5; sleep 999'", 5, "aborted the job");
    fails("mpiexec member hang : member abort 0", 0, "aborted the job");
    fails("mpiexec member abort 256", 1, "aborted the job");
    fails("member abort 9", 9, "as asked");
}

#[test]
fn leaving_others_waiting_fails_the_job() {
    fails("mpiexec member hang : member", 1, "rank 1 ended without calling MPI_Finalize");
    fails("mpiexec sh -c 'member; sleep 999'", 1, "rank 0 ended without calling MPI_Finalize");
    fails("mpiexec member hang : true", 1, "rank 1 exited without calling MPI_Init");
}

#[test]
fn a_timeout_ends_the_job() {
    fails("mpiexec --timeout 1 -n 2 sleep 999", 124, "timed out after 1 s");
    fails("MPIEXEC_TIMEOUT=1 mpiexec sleep 999", 124, "timed out after 1 s");
}

#[test]
fn a_timeout_works_while_nobody_reads_the_output() {
    prints("mkfifo f; exec 3<> f; mpiexec --timeout 1 yes > f; echo $?", "124\n");
}

#[test]
fn signals_reach_every_rank() {
    let script = r#"echo 'trap "echo usr1; echo . > got$PMI_RANK" USR1; trap "echo term; exit" TERM
        echo . > up$PMI_RANK; exec 2> /dev/null; while :; do sleep 0.01; done' > rank
        mpiexec -n 2 sh rank 2> err & await up0 up1; kill -USR1 $!; await got0 got1
        kill $!; wait $!; echo $?; cat err"#;
    prints(script, "usr1\nusr1\nterm\nterm\n143\nmpiexec: ended the job on signal 15 (SIGTERM)\n");
}

#[test]
fn ctrl_z_stops_every_rank_until_the_job_is_resumed() {
    let script = r#"-n 2 sh -c 'echo $$ > up$PMI_RANK; exec sleep 999' 2> err & await up0 up1
        kill -TSTP $!; in_state T $(cat up?); kill -CONT $!; in_state S $(cat up?)
        kill $!; wait $!; echo $?"#;
    for hosts in ["", "-launcher fork -hosts a,b"] {
        prints(&format!("mpiexec {hosts} {script}"), "143\n");
    }
}

/// The ranks note the first and stay, and are killed after the second.
#[test]
fn ctrl_c_on_a_terminal_reaches_every_rank() {
    let script = r#"echo 'trap "echo . > got$PMI_RANK" INT; echo $$ > up$PMI_RANK
        while :; do sleep 0.01; done' > rank
        python3 -c 'if True:
        import os, pty, signal, sys, time
        pid, terminal = pty.fork()
        if pid == 0:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.execvp("mpiexec", ["mpiexec", *sys.argv[1:], "-n", "2", "sh", "rank"])
        for name in "up", "got":
            while not all(os.path.exists(name + rank) for rank in "01"):
                time.sleep(0.01)
            os.write(terminal, b"\x03")
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))'"#;
    for hosts in ["", "-launcher fork -hosts a,b"] {
        prints(&format!("{script} {hosts}; gone $(cat up?)"), "130\n");
    }
}

#[test]
fn everything_dies_with_the_launcher() {
    let script = "mpiexec sh -c 'sleep 999 & echo $! > a; echo $$ > b; wait' \
        : sh -c 'echo $$ > c; exec setsid sleep 999' : sh -c 'setsid member pid hang > d; :' &
        await a b c d; kill -9 $!; gone $(cat a b c d)";
    prints(script, "");
}

#[test]
fn a_job_that_succeeds_spares_its_background_processes() {
    let rank = "(until [ -e go ]; do sleep 0.01; done; echo alive > said) &";
    prints(&format!("mpiexec sh -c '{rank}'; touch go; await said; cat said"), "alive\n");
}

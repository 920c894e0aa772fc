//! Jobs on several hosts, for which this one passes.

use crate::support::{fails, prints, sh};

const SPREAD: &str = "mpiexec -launcher fork -hosts a:2,b,localhost";

/// An `ssh` that notes who ran it, for which host and with what command, and runs that here.
const SSH: &str = r#"printf '%s\n' 'echo $PPID $1 $2 >> calls; exec env -i HOST=$1 PATH=$PATH sh -c "$2"' > ssh
    chmod +x ssh; export OXMPI_SSH=./ssh;"#;

#[test]
fn ranks_are_dealt_out_as_the_flags_say() {
    let placed = |flags: &str, expected: &str| {
        let rank = "sh -c 'echo $PMI_RANK $MPI_LOCALRANKID/$MPI_LOCALNRANKS'";
        prints(
            &format!("mpiexec -launcher fork {flags} {rank} | sort | cut -c3- | xargs"),
            expected,
        );
    };
    placed("-hosts a:2,b", "0/2 1/2 0/1\n");
    placed("-hosts a:2,b -n 5", "0/4 1/4 0/1 2/4 3/4\n");
    placed("-hosts a,b -ppn 2", "0/2 1/2 0/2 1/2\n");
    placed("-hosts a:2,b:2 --map-by node", "0/2 0/2 1/2 1/2\n");
    placed("-hosts a,b --map-by ppr:2:node", "0/2 1/2 0/2 1/2\n");
    prints(
        "SLURM_JOB_NODELIST=n[1-2] SLURM_TASKS_PER_NODE='2(x2)' mpiexec -launcher fork echo | wc -l",
        "4\n",
    );
}

#[test]
fn the_universe_has_every_slot_however_they_are_filled() {
    for order in ["", "-bynode"] {
        let flags = format!("-launcher fork -hosts a:5000,b:5000 {order}");
        prints(&format!("mpiexec {flags} -n 1 member universe finalize"), "10000 false\n");
    }
}

#[test]
fn ranks_of_all_hosts_join_one_world_after_another() {
    let rank = "sh -c 'for i in 1 2; do member world finalize; done'";
    prints(
        &format!("{SPREAD} {rank} | cut -d' ' -f1 | sort | uniq -c | awk '{{print $1}}'"),
        "4\n4\n",
    );
}

#[test]
fn arguments_and_variables_arrive_byte_for_byte_and_on_no_command_line() {
    let script = r#"X="$(printf 'a "\377$`\n b')" mpiexec -host far sh -c 'printf "<%s>" "$X" "$@"' sh '' "'; x" private > got
        printf '<a "\377$`\n b><><'"'"'; x><private>' | cmp - got; grep -av 'private\| b' calls | cut -d' ' -f2"#;
    prints(&format!("{SSH} {script}"), "far\n");
}

#[test]
fn a_flag_names_the_program_that_reaches_a_host() {
    let script = r#"unset OXMPI_SSH; mpiexec -launcher rsh -launcher-exec ./ssh -host far echo ran
        cut -d' ' -f2 calls"#;
    prints(&format!("{SSH} {script}"), "ran\nfar\n");
}

#[test]
fn agents_start_as_a_tree() {
    let script = "seq -f h%g 40 > hosts; mpiexec -f hosts echo | wc -l; cut -d' ' -f1 calls | sort | uniq -c | sort -n | awk '{print $1}'";
    prints(&format!("{SSH} {script}"), "40\n8\n32\n");
}

#[test]
fn streams_work_as_on_one_host() {
    prints(&format!("head -c 20000000 /dev/urandom > in; {SPREAD} cat < in | cmp - in"), "");
    prints(&format!("mkfifo f; exec 3<> f; echo a > f; {SPREAD} head -1 < f"), "a\n");
    let rank = "sh -c 'echo out; echo err >&2'";
    prints(
        &format!("{SPREAD} -l -n 3 {rank} 2> err | sort | xargs; sort err | xargs"),
        "[0] out [1] out [2] out\n[0] err [1] err [2] err\n",
    );
    let rank =
        r#"awk 'BEGIN { for (i = 0; i < 20000; i++) print ENVIRON["PMI_RANK"] "-0123456789" }'"#;
    prints(
        &format!("{SPREAD} {rank} | {{ sleep 1.5; sort; }} | uniq -c | cut -c1-7 | uniq | xargs"),
        "20000\n",
    );
}

#[test]
fn failures_on_any_host_end_the_job() {
    fails(&format!("{SPREAD} -n 2 sleep 999 : sh -c 'kill -9 $$'"), 137, "(SIGKILL) on host b");
    fails(&format!("{SPREAD} -n 3 member hang : member abort 42"), 42, "rank 3 aborted");
    fails(
        &format!("{SPREAD} -n 2 member hang : true"),
        1,
        "rank 2 exited without calling MPI_Init",
    );
    fails(&format!("{SPREAD} -n 2 sleep 999 : missing"), 127, "on host b: cannot run \"missing\"");
    fails(&format!("{SPREAD} --timeout 1 sleep 999"), 124, "timed out after 1 s");
    fails(&format!("{SPREAD} --transport shm true"), 2, "the ranks are on several hosts");
}

#[test]
fn a_host_that_cannot_be_reached_is_named() {
    let refusing = r#"OXMPI_SSH="sh -c 'echo no route >&2; exit 255'""#;
    fails(
        &format!("{refusing} mpiexec -hosts localhost,far true"),
        1,
        "cannot start on host far: no route",
    );
    let silent = r#"OXMPI_START_TIMEOUT=1 OXMPI_SSH="sh -c 'echo \$\$ > pid; exec sleep 999'""#;
    fails(
        &format!("{silent} mpiexec -host far true; s=$?; gone $(cat pid); exit $s"),
        1,
        "host far: no answer in 1 s",
    );
}

#[test]
fn nothing_outlives_a_lost_agent_or_launcher() {
    let start = format!(
        "{SPREAD} sh -c 'echo $PPID > agent$PMI_RANK; echo $$ > $PMI_RANK; exec sleep 999' & await 0 1 2 3"
    );
    let outcome =
        sh(&format!("{start}; kill -9 $(cat agent2); gone $(cat 0 1 2 3 agent?); wait $!"));
    assert_eq!((outcome.status, &*outcome.err), (1, "mpiexec: lost host b: its agent has died\n"));
    prints(&format!("{start}; kill -9 $!; gone $(cat 0 1 2 3 agent?)"), "");
}

#[test]
fn signals_reach_every_host() {
    let rank = r#"sh -c 'trap "echo term; exit" TERM; echo . > $PMI_RANK; exec 2> /dev/null; while :; do sleep 0.01; done'"#;
    prints(
        &format!("{SPREAD} {rank} 2> err & await 0 1 2 3; kill $!; wait $!; echo $?"),
        "term\nterm\nterm\nterm\n143\n",
    );
}

#[test]
fn the_launcher_flag_is_checked_and_overrides_the_setting() {
    fails("mpiexec -launcher pbs true", 2, "is not ssh, rsh, slurm or fork");
    let rsh = "printf '#!/bin/sh\\necho by rsh >&2\\n' > rsh; chmod +x rsh; PATH=$PWD:$PATH";
    fails(&format!("{rsh} OXMPI_SSH=false mpiexec -launcher rsh -host far true"), 1, "by rsh");
}

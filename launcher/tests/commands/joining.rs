use crate::support::{fails, prints};

#[test]
fn ranks_join_one_world() {
    let script = "mpiexec -n 2 member place finalize : member place finalize | sort";
    prints(script, "0 of 3 app 0\n1 of 3 app 0\n2 of 3 app 1\n");
    prints("mpiexec -n 129 member world finalize | uniq -c | awk '{print $1}'", "129\n");
}

#[test]
fn a_process_with_no_launcher_is_a_world_of_one() {
    prints("member place", "0 of 1 app 0\n");
}

#[test]
fn the_universe_and_crowding_are_reported() {
    prints("MPIEXEC_UNIVERSE_SIZE=77 mpiexec member universe finalize", "77 false\n");
    let ranks = os::cpus::usable() + 1;
    prints(
        &format!("mpiexec -n {ranks} member universe finalize | uniq"),
        &format!("{} true\n", ranks + 1),
    );
}

#[test]
fn a_wrapper_may_close_every_descriptor() {
    let wrapper =
        r#"python3 -c 'import subprocess; subprocess.run(["member", "place", "finalize"])'"#;
    prints(&format!("mpiexec -n 2 {wrapper} | sort"), "0 of 2 app 0\n1 of 2 app 0\n");
}

#[test]
fn a_ranks_child_does_not_take_its_seat() {
    let child = "shell 'member place finalize'";
    prints(
        &format!("mpiexec -n 2 member {child} finalize {child} | uniq -c | xargs"),
        "4 0 of 1 app 0\n",
    );
    let nested = "shell 'mpiexec -n 3 member place finalize | sort | tail -1'";
    prints(&format!("mpiexec member {nested} finalize"), "2 of 3 app 0\n");
}

#[test]
fn a_script_may_run_one_program_after_another() {
    let rank = "sh -c 'for i in 1 2 3; do member world finalize; done'";
    prints(&format!("mpiexec -n 4 {rank} | sort | uniq -c | awk '{{print $1}}'"), "4\n4\n4\n");
}

#[test]
fn a_job_that_cannot_be_joined_is_no_world_of_one() {
    let stale = "OXMPI_SEAT=$(mpiexec -n 3 printenv OXMPI_SEAT | sort | tail -1) member";
    fails(stale, 1, "this process is rank 2 of 3, but it cannot reach its mpiexec");
    fails("OXMPI_SEAT=1 member", 1, "OXMPI_SEAT does not hold");
    fails("PMI_SIZE=4 member", 1, "PMI_SIZE says");
    fails("PMI_SIZE=4 PMI_RANK=0 PMI_FD=77 member", 1, "by its launcher's PMI: PMI_FD is 77");
    fails("OMPI_COMM_WORLD_SIZE=4 member", 1, "OMPI_COMM_WORLD_SIZE says");
    fails("SLURM_STEP_NUM_TASKS=4 member", 1, "give srun --mpi=pmi2 or --mpi=pmix");
    fails("OXMPI_RANK=0 OXMPI_SIZE=2 member", 1, "OXMPI_RENDEZVOUS must name a folder");
    prints("SLURM_JOB_ID=7 SLURM_NTASKS=4 SLURM_PROCID=0 member place", "0 of 1 app 0\n");
}

/// `meet SIZE "RANKS" ACTION...` starts these ranks with no launcher, and prints their statuses.
const MEET: &str = r#"meet() { size=$1 ranks=$2; shift 2; for rank in $ranks; do
    { OXMPI_RENDEZVOUS=place OXMPI_SIZE=$size OXMPI_RANK=$rank member "$@"; echo status $?; } & done; wait; }
"#;

#[test]
fn ranks_meet_in_a_folder_whatever_an_earlier_run_left_there() {
    let earlier = "OXMPI_START_TIMEOUT=1 meet 3 '0 1' > /dev/null 2>&1; ls place | wc -l";
    let script = format!(
        "{MEET} {earlier}; {{ meet 3 '1 2' place finalize & sleep 0.2; meet 3 0 place finalize; }} | sort; ls -A place"
    );
    prints(&script, "3\n0 of 3 app 0\n1 of 3 app 0\n2 of 3 app 0\nstatus 0\nstatus 0\nstatus 0\n");
    prints(
        &format!("{MEET} meet 2 '0 1' shell 'member place' finalize | sort -u"),
        "0 of 1 app 0\nstatus 0\n",
    );
}

#[test]
fn only_the_user_can_read_the_files_of_a_rendezvous() {
    let unfinished = "umask 0; OXMPI_START_TIMEOUT=1 meet 2 0 > /dev/null 2>&1";
    prints(&format!("{MEET} {unfinished}; stat -c %a place/* | uniq"), "600\n");
}

#[test]
fn a_rank_that_does_not_come_to_a_rendezvous_is_named() {
    let said = |ranks, text| {
        let script = format!(
            "{MEET} OXMPI_START_TIMEOUT=1 meet 3 '{ranks}' 2>&1 | grep -c '{text} not come in 1 s'"
        );
        prints(&script, "2\n");
    };
    said("0 2", "rank 1 has");
    said("1 2", "rank 0 has");
}

#[test]
fn ranks_that_met_by_rendezvous_end_together() {
    let ends = |rank, others, action, expected| {
        let script = format!(
            "{MEET} {{ meet 3 '{others}' hang & meet 3 {rank} {action}; }} 2> err | sort | xargs; head -1 err | cut -d' ' -f2,3"
        );
        prints(&script, expected);
    };
    ends(2, "0 1", "abort 7", "status 7 status 7 status 7\nrank 2\n");
    // Rank 0 is through with the folder first, while the others still look into it.
    ends(0, "1 2", "abort 7", "status 7 status 7 status 7\nrank 0\n");
    ends(1, "0 2", "shell 'sleep 0.2'", "status 0 status 1 status 1\nrank 1\n");
    ends(0, "1 2", "shell 'sleep 0.2'", "status 0 status 1 status 1\nrank 0\n");
}

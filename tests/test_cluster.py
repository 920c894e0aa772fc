"""Jobs on four hosts, over Debian's sshd and Slurm. `make cluster-test` runs them, as root."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.c_tests import SAMPLE, SOURCES, needs_one_host, usual_size, variables
from harness.cluster import HOSTS, Cluster, cluster
from harness.jobs import Outcome, Word, wait_for
from harness.prefix import MPICH, PREFIX

pytestmark = pytest.mark.cluster

PROGRAMS = Path(__file__).parent / "programs"
MPIEXEC = PREFIX.program("mpiexec")
# With 5 ranks, two share memory. With 2, they do not.
LAYOUT = ("-hosts", "h1,h2:2,h3,h4")
NETWORKS = {"ipv6": ("ipv6", False), "same-bridge": ("ipv4", True)}
EVERYWHERE = [name for name, source in SOURCES.items() if not needs_one_host(source)]


@pytest.fixture(scope="module")
def hosts(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with cluster(tmp_path_factory.mktemp("cluster")) as made:
        yield made


@pytest.fixture(scope="module", params=NETWORKS)
def odd_hosts(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Cluster]:
    family, same_bridge = NETWORKS[request.param]
    with cluster(tmp_path_factory.mktemp("cluster"), family, same_bridge=same_bridge) as made:
        yield made


@pytest.fixture(scope="module")
def slurm(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with cluster(tmp_path_factory.mktemp("cluster")) as made:
        made.start_slurm()
        yield made


def build(name: str) -> Path:
    return PREFIX.build(PROGRAMS / f"{name}.c", MPICH)


def passes(hosts: Cluster, name: str, folder: Path, *launcher: Word, **env: str) -> None:
    source, ranks = SOURCES[name], usual_size(SOURCES[name])
    command = (*launcher, "-n", ranks, PREFIX.build(source, MPICH))
    job = hosts.run(*command, cwd=folder, env=variables(source) | env)
    assert job.checked() == "passed\n" * ranks


def lines(job: Outcome) -> list[str]:
    return sorted(job.checked().splitlines())


def jobs_meet_at_a_port(hosts: Cluster, folder: Path) -> None:
    def job(host: str, role: str, *launcher: Word) -> str:
        return hosts.run(*launcher, build("meet"), role, folder / "port", host=host).checked()

    with ThreadPoolExecutor() as pool:
        server = pool.submit(job, "h1", "serve", MPIEXEC, "-hosts", "h1,h2")
        assert job("h3", "visit", MPIEXEC, "-n", 2) == server.result() == "passed\n" * 2
        (folder / "port").unlink()
        server = pool.submit(job, "h4", "serve")
        assert job("h2", "visit") == server.result() == "passed\n"


@pytest.mark.parametrize("name", EVERYWHERE)
def test_over_ssh(name: str, hosts: Cluster, tmp_path: Path) -> None:
    passes(hosts, name, tmp_path, MPIEXEC, *LAYOUT)


@pytest.mark.parametrize("name", SAMPLE)
def test_on_odd_networks(name: str, odd_hosts: Cluster, tmp_path: Path) -> None:
    passes(odd_hosts, name, tmp_path, MPIEXEC, *LAYOUT)


@pytest.mark.parametrize("provider", ["tcp", "udp;ofi_rxd"])
@pytest.mark.parametrize("name", ["coll/overlap", "pt2pt/flood", "pt2pt/progress"])
def test_libfabric_between_hosts(name: str, provider: str, hosts: Cluster, tmp_path: Path) -> None:
    passes(hosts, name, tmp_path, MPIEXEC, *LAYOUT, "--transport=shm+ofi", FI_PROVIDER=provider)


def test_ports(hosts: Cluster, tmp_path: Path) -> None:
    jobs_meet_at_a_port(hosts, tmp_path)


def test_ports_on_odd_networks(odd_hosts: Cluster, tmp_path: Path) -> None:
    jobs_meet_at_a_port(odd_hosts, tmp_path)


def test_ranks_and_children_go_where_they_are_told(hosts: Cluster) -> None:
    children = ["child 0/2 h4", "child 1/2 h2"]
    job = hosts.mpiexec("-hosts", "H3,h2", build("where"), "h4,h2")
    assert lines(job) == [*children, "rank 0/2 h3", "rank 1/2 h2"]
    assert lines(hosts.run(build("where"), "h4,h2")) == [*children, "rank 0/1 h1"]


def test_a_host_can_be_named_by_its_address(odd_hosts: Cluster) -> None:
    address = odd_hosts.shell("h1", "grep h3 /etc/hosts").split()[0]
    assert lines(odd_hosts.mpiexec("-host", address, build("where"))) == ["rank 0/1 h3"]


def test_text_arrives_as_it_is_and_the_secret_is_on_no_command_line(hosts: Cluster) -> None:
    text = "a 'b\"  $HOME `x`;\\\n*"
    script = 'printf "%s|%s" "$TEXT" "$1"; ! ps -eo args | grep "[0-9a-f]\\{32\\}"'
    job = hosts.mpiexec("-host", "h2", "sh", "-c", script, "sh", text, env={"TEXT": text})
    assert job.checked() == f"{text}|{text}"


def test_tools_see_all_hosts(hosts: Cluster) -> None:
    job = hosts.mpiexec(*LAYOUT, "-n", 2, build("hangs"), "wrong_tag")
    assert job.status == 123
    assert "likely cause" in job.output
    job = hosts.mpiexec(*LAYOUT, "--check", "--profile", build("ring"))
    assert "5 ranks" in job.checked()


def test_a_rendezvous_spans_hosts(hosts: Cluster, tmp_path: Path) -> None:
    def rank(number: int) -> str:
        env = {"OXMPI_RENDEZVOUS": str(tmp_path), "OXMPI_RANK": str(number), "OXMPI_SIZE": "6"}
        return hosts.run(program, host=HOSTS[number % 4], env=env).checked()

    program = PREFIX.build(SOURCES["coll/reductions"], MPICH)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(rank, range(6))) == ["passed\n"] * 6


@pytest.mark.parametrize("how", ["unknown", "cut-before", "cut", "killed"])
def test_a_host_that_fails_is_named_and_nothing_is_left(how: str, tmp_path: Path) -> None:
    def is_clean() -> bool:
        commands = (command for host in HOSTS for command in made.commands(host))
        return not any("churn" in command or "mpiexec" in command for command in commands)

    with cluster(tmp_path) as made, ThreadPoolExecutor() as pool:
        victim = "h5" if how == "unknown" else "h3"
        if how == "cut-before":
            made.set_link(victim, "down")
        running = pool.submit(made.mpiexec, "-hosts", f"h1,h2:2,{victim}:2,h4", build("churn"))
        if how in ("cut", "killed"):
            wait_for("the job", (tmp_path / "running").exists)
            if how == "cut":
                made.set_link(victim, "down")
            else:
                # It has a process table of its own, so this is all that runs on it.
                made.run("sh", "-c", "kill -KILL -1", host=victim)
        # The time is the promise that is being tested.
        deadline = time.monotonic() + 30
        job = running.result(timeout=30)
        assert job.status == 1
        assert f"host {victim}: " in job.output
        wait_for("all to end", is_clean, deadline - time.monotonic())


@pytest.mark.parametrize("interface", ["pmi2", "pmix"])
@pytest.mark.parametrize("name", SAMPLE)
def test_under_srun(name: str, interface: str, slurm: Cluster, tmp_path: Path) -> None:
    nodes = min(4, usual_size(SOURCES[name]))
    passes(slurm, name, tmp_path, "srun", "--quiet", f"--mpi={interface}", f"--nodes={nodes}")


@pytest.mark.parametrize("interface", ["pmi2", "pmix"])
def test_srun_gets_the_code_of_an_abort(interface: str, slurm: Cluster) -> None:
    job = slurm.run("srun", f"--mpi={interface}", "-N3", "-n4", build("ends_badly"), "abort")
    assert job.status == 42, job.output


def test_srun_with_no_interface_is_refused(slurm: Cluster) -> None:
    job = slurm.run("srun", "--mpi=none", "-N2", build("where"))
    assert job.status not in (0, None)
    assert "give srun --mpi=pmi2 or --mpi=pmix" in job.output


def test_in_a_batch_job(slurm: Cluster, tmp_path: Path) -> None:
    script = f"unset OXMPI_SSH; {build('where')}; {MPIEXEC} {build('where')} h4 | sort"
    allocation = ("--nodelist=h[2-4]", "--ntasks-per-node=2", "--ntasks=6")
    slurm.run(
        "sbatch", "--wait", "-o", "log", *allocation, "--wrap", script, cwd=tmp_path
    ).checked()
    ranks = [f"rank {rank}/6 h{2 + rank // 2}" for rank in range(6)]
    children = ["child 0/2 h4", "child 1/2 h4"]
    assert (tmp_path / "log").read_text().splitlines() == ["rank 0/1 h2", *children, *ranks]

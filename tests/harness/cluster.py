"""Hosts made of namespaces, with Debian's sshd and Slurm on them. It needs root.

Each host has its own network, name, processes, /dev/shm and /run. They meet at a bridge in one
more namespace, so the machine's own network is never touched.
"""

import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from harness.jobs import CommandError, Outcome, Word, run, wait_for
from harness.prefix import PREFIX

HOSTS = ("h1", "h2", "h3", "h4")
NAMESPACES = ("--net", "--uts", "--mount", "--pid")
ADDRESSES = {"ipv4": "10.77.0.{}/24", "ipv6": "fd77::{}/64"}
# As Docker leaves it on every host.
SAME_BRIDGE = "ip link add docker0 up type bridge; ip address add 172.17.0.1/16 dev docker0"

SSHD = """HostKey {folder}/key
AuthorizedKeysFile {folder}/key.pub
StrictModes no
UsePAM no
UseDNS no
PidFile none
SetEnv HOME={folder}
"""
SSH = """IdentityFile {folder}/key
UserKnownHostsFile {folder}/known_hosts
BatchMode yes
KexAlgorithms curve25519-sha256
"""
SLURM = """ClusterName=test
SlurmctldHost=h1
SlurmUser=root
StateSaveLocation=/run/slurm
SlurmdSpoolDir=/run/slurmd
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
TmpFS=/run
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
ReturnToService=2
MailProg=/bin/true
NodeName=h[1-4] CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""


@dataclass
class Cluster:
    """Four hosts that share the machine's files."""

    folder: Path
    # The first process of each host, and of the switch. All others die with it.
    inits: dict[str, int] = field(default_factory=dict)

    def on(self, host: str, cwd: Path | None = None) -> list[Word]:
        """What goes before a command to run it on `host`."""
        settings = [f"OXMPI_SSH=ssh -F {self.folder}/ssh", f"SLURM_CONF={self.folder}/slurm.conf"]
        enter: list[Word] = ["nsenter", "--target", self.inits[host], *NAMESPACES]
        return [*enter, "env", "--chdir", cwd or self.folder, *settings]

    def run(
        self,
        *command: Word,
        host: str = "h1",
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Outcome:
        return run([*self.on(host, cwd), *command], env={"MPIEXEC_TIMEOUT": "110", **(env or {})})

    def mpiexec(
        self, *arguments: Word, cwd: Path | None = None, env: Mapping[str, str] | None = None
    ) -> Outcome:
        return self.run(PREFIX.program("mpiexec"), *arguments, cwd=cwd, env=env)

    def shell(self, host: str, script: str) -> str:
        return self.run("sh", "-ec", script, host=host).checked()

    def commands(self, host: str) -> list[str]:
        """The command lines of the live processes of `host`."""
        return self.shell(host, "ps -e --no-headers -o stat,args | grep -v ^Z").splitlines()

    def set_link(self, host: str, state: str) -> None:
        """Plugs the cable of `host` in, or pulls it, at the switch."""
        self.shell("switch", f"ip link set to-{host} {state}")

    def start_slurm(self) -> None:
        (self.folder / "slurm.conf").write_text(SLURM.format(folder=self.folder))
        self.shell("h1", "mungekey --create --keyfile=munge.key")
        for host in HOSTS:
            self.shell(host, "mkdir /run/munge /run/slurm /run/slurmd")
            files = "--log-file=/run/munge/log --seed-file=/run/munge/seed"
            self.shell(host, f"setsid munged --force --key-file={self.folder}/munge.key {files}")
            self.shell(host, "setsid slurmctld; setsid slurmd" if host == "h1" else "setsid slurmd")
        idle = ("sinfo", "--noheader", "--states=idle", "--responding", "--format=%D")
        wait_for("Slurm's nodes", lambda: self.run(*idle).output == "4\n")

    def _add(self, name: str, stack: ExitStack) -> None:
        # It collects orphans, and ends when its input does, so even if we are killed.
        init = "trap '' CHLD; echo; exec cat"
        process = subprocess.Popen(
            ["unshare", *NAMESPACES, "--fork", "--kill-child", "--mount-proc", "bash", "-c", init],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        stack.enter_context(process)
        if not (process.stdout and process.stdout.readline()):
            raise CommandError("cannot make namespaces, which takes root")
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        self.inits[name] = int(children.read_text())

    def _connect(self, host: str, address: str) -> None:
        ends = ["to-" + host, "netns", self.inits["switch"]], ["eth0", "netns", self.inits[host]]
        pair = ["ip", "link", "add", *ends[0], "type", "veth", "peer", "name", *ends[1]]
        run([str(word) for word in pair]).checked()
        self.shell("switch", f"ip link set to-{host} master lan up")
        self.shell(
            host,
            f"""hostname {host}; mount --bind hosts /etc/hosts
            mount -t tmpfs shm /dev/shm; mount -t tmpfs run /run; mkdir /run/sshd
            ip link set lo up; ip link set eth0 up
            ip address add {address} dev eth0 {"nodad" if ":" in address else ""}
            setsid /usr/sbin/sshd -f {self.folder}/sshd""",
        )


@contextmanager
def cluster(folder: Path, family: str = "ipv4", *, same_bridge: bool = False) -> Iterator[Cluster]:
    addresses = {host: ADDRESSES[family].format(number) for number, host in enumerate(HOSTS, 1)}
    names = "".join(f"{address.split('/')[0]} {host}\n" for host, address in addresses.items())
    (folder / "hosts").write_text(f"127.0.0.1 localhost\n{names}")
    (folder / "sshd").write_text(SSHD.format(folder=folder))
    (folder / "ssh").write_text(SSH.format(folder=folder))
    run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"]).checked()
    (folder / "known_hosts").write_text(f"* {(folder / 'key.pub').read_text()}")
    with ExitStack() as stack:
        made = Cluster(folder)
        for name in ("switch", *HOSTS):
            made._add(name, stack)
        made.shell("switch", "ip link add lan up type bridge")
        for host, address in addresses.items():
            if same_bridge:
                made.shell(host, SAME_BRIDGE)
            made._connect(host, address)
        yield made

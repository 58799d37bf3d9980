"""Slurm's queue, and a fake one that runs its jobs on demand."""

import shlex
import subprocess

from support.screen import wait_until

# Each job is one file of its arguments, and is in the queue until it has been run.
SBATCH = """#!/bin/sh
job=$(( $(cat "$QUEUE/last" 2>/dev/null || echo 0) + 1 ))
printf '%s\\n' "$@" > "$QUEUE/$job.job"
echo $job | tee "$QUEUE/last"
"""
SQUEUE = '#!/bin/sh\nls "$QUEUE" | sed -n "s/[.]job$//p"\n'
SCONTROL = "#!/bin/sh\necho ClusterName = fake\necho MaxArraySize = 1001\n"


class FakeQueue:
    def __init__(self, cli):
        self.cli, self.directory = cli, cli.directory / "queue"
        for name, text in (("sbatch", SBATCH), ("squeue", SQUEUE), ("scontrol", SCONTROL)):
            cli.write(f"queue/{name}", text).chmod(0o755)
        cli.env |= {"PATH": f"{self.directory}:{cli.env['PATH']}", "QUEUE": str(self.directory)}

    def drain(self, failed_task=None):
        """Runs all jobs, except the task `failed_task` and whatever waits for its array."""
        failed = set()
        for job in sorted(self.directory.glob("*.job"), key=lambda path: int(path.stem)):
            arguments = job.read_text().splitlines()
            job.unlink()
            if any(f"--dependency=afterok:{array}" in arguments for array in failed):
                continue
            ranges = arguments[arguments.index("--array") + 1] if "--array" in arguments else "0-0"
            for first, last in (map(int, span.split("-")) for span in ranges.split(",")):
                for task in range(first, last + 1):
                    if task == failed_task:
                        failed.add(job.stem)
                        continue
                    task_env = {"SLURM_ARRAY_TASK_ID": str(task), "SLURM_CPUS_ON_NODE": "1"}
                    subprocess.run(
                        ["sh", arguments[-1]], env=self.cli.env | task_env, cwd="/", check=True
                    )


def run_slurm(command):
    return subprocess.check_output(shlex.split(command), text=True).strip()


class SlurmQueue:
    """Jobs are submitted with --hold, and wait as the fake queue's do."""

    def drain(self, failed_task=None):
        jobs = run_slurm("squeue --noheader --format=%F --sort=i").split()
        if failed_task:
            run_slurm(f"scancel {min(map(int, jobs))}_{failed_task}")
        for job in jobs:
            # The merge may be gone already, with the task that it waited for.
            subprocess.run(["scontrol", "release", job], check=False)
        wait_until(lambda: not run_slurm("squeue --noheader"), "an empty queue", 300)

"""The commands that cannot run inside the tests: why, and what is checked of them instead."""

import functools
import re
from pathlib import Path

from pages import OPTION, SOURCE, execute, require


def require_options(command, known):
    for option in OPTION.findall(command):
        require(re.search(rf"{option}(?![\w-])", known), f"there is no option {option}: {command}")


def check_quickstart(command):
    script = (SOURCE / "quickstart").read_text()
    require_options(command, script)
    for action in re.findall(r"quickstart ([a-z]+)", command):
        require(f"\n{action}:" in script, f"quickstart cannot {action}")


@functools.cache
def configure_help():
    return execute(f"'{SOURCE}/configure' --help")


def check_build(command):
    if "configure" in command:
        require_options(command, configure_help())
    for words in re.findall(r"\bmake(?: -C \S+| -\S+)*((?: [a-z-]+\b)*)", command):
        for target in words.split():
            require(f"\n{target}:" in Path("Makefile").read_text(), f"there is no make {target}")


def check_benchmark(command):
    for name in re.findall(r"bench/[\w./]+", command):
        require((SOURCE / name).exists() or (SOURCE / f"{name}.c").exists(), f"there is no {name}")
    require_options(command, "".join(p.read_text() for p in SOURCE.glob("bench/**/*") if p.suffix in (".py", ".c")))


def check_nothing_more(_command):
    """The options of every polyad command are checked anyway."""


UNRUN = [
    (r"\./quickstart\b", "quickstart, which runs these tests", check_quickstart),
    (r"(?<![\w/])(build/)?bench/", "the benchmarks, which need their peers and an idle machine", check_benchmark),
    (r"^autoreconf |^mkdir build|/configure |(^| )make( |$)", "configure and make, which made this build", check_build),
    (r"--device cuda", "commands that need a GPU", check_nothing_more),
    (r"^polyad tune$", "polyad tune, which takes seconds; tests/cli runs it on the CPU", check_nothing_more),
]


def reason_not_to_run(command):
    """Checks the command as far as it can, if there is one."""
    reasons = []
    for pattern, reason, check in UNRUN:
        if re.search(pattern, command):
            check(command)
            reasons.append(reason)
    return reasons[0] if reasons else None

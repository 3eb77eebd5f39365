"""The manual's pages and the command's help, as text and samples; and running a command."""

import functools
import os
import re
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(os.environ["POLYAD_SOURCE"])
SCRATCH = Path(os.environ["MANUAL_SCRATCH"])
HAS_MPI = bool(os.environ["MPI_CPPFLAGS"])

FENCE = re.compile(r"^ *(`{3,}|~{3,})([^\n]*)\n(.*?)^ *\1$", re.M | re.S)
HEADING = re.compile(r"^#+ (.*)", re.M)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*")


class Wrong(Exception):
    """The manual and the product disagree."""


class Skipped(Exception):
    """Something that the sample needs is absent here."""


def require(condition, message):
    if not condition:
        raise Wrong(message)


@dataclass
class Sample:
    page: str
    line: int
    section: str
    kind: str  # the words after the fence, or "span" for code within a sentence
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


@dataclass
class Page:
    name: str
    prose: str  # with empty lines in place of the fenced blocks
    samples: list


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def read_page(path):
    name, text = str(path.relative_to(SOURCE)), path.read_text(encoding="utf-8")
    prose = FENCE.sub(lambda block: "\n" * block[0].count("\n"), text)
    headings = [(prose.count("\n", 0, found.start()), anchor(found[1])) for found in HEADING.finditer(prose)]

    def sample(found, kind, code):
        line = found.string.count("\n", 0, found.start()) + 1
        return Sample(name, line, max(h for h in headings if h[0] < line)[1], kind, code)

    samples = [sample(found, found[2], textwrap.dedent(found[3])) for found in FENCE.finditer(text)]
    samples += [sample(found, "indented", found[0]) for found in re.finditer(r"(?<=\n\n) {4}.*", prose)]
    for found in re.finditer(r"`([^`]+)`", prose):
        samples.append(sample(found, "span", " ".join(found[1].replace("\\|", "|").split())))
    return Page(name, prose, sorted(samples, key=lambda s: s.line))


def manual_pages():
    return [read_page(path) for path in [SOURCE / "README.md", *sorted(SOURCE.glob("doc/*.md"))]]


def execute(script, folder=SCRATCH, status=0):
    """Returns what a script printed, on both streams."""
    stand_ins = SOURCE / "tests/manual/stand-ins"
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", f". '{stand_ins}'\n{script}"],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    require(done.returncode == status, f"exit status {done.returncode} from\n{script}\n{done.stdout[-2000:]}")
    return done.stdout


@functools.cache
def helps():
    """By subcommand; "" is the command itself."""
    overview = execute("polyad --help")
    names = re.findall(r"^  (\w+) ", overview.split("Commands:\n")[1].split("\n\n")[0], re.M)
    return {"": overview} | {name: execute(f"polyad {name} --help") for name in names}


def options_of(command):
    return set(re.findall(r"^  (--[\w-]+)", helps()[command], re.M))


def examples_of(command):
    return re.findall(r"^  (.*)", helps()[command].partition("\nExamples:\n")[2], re.M)


def help_page(command):
    name = " ".join(["polyad", *command.split(), "--help"])
    return Page(name, "", [Sample(name, n, "", "sh", line) for n, line in enumerate(examples_of(command), 1)])

"""
Runs the samples in C. Each is part of a program in examples/, which tests/installed runs, or is included by a program
in hosts/ as "PAGE/SECTION.c"; the second sample of a section is "PAGE/SECTION-2.c".
"""

import collections
import os
import re
from pathlib import Path

from pages import HAS_MPI, SCRATCH, SOURCE, Skipped, execute, require

HOSTS = sorted(SOURCE.glob("tests/manual/hosts/*.c.in"))
FOLDER = SCRATCH / "programs"


def squeeze(code):
    return " ".join(code.split())


class Programs:
    def __init__(self, pages):
        self.files = {}
        self.printed = ""
        counts = collections.Counter()
        for sample in (s for page in pages for s in page.samples if s.kind == "c"):
            stem = f"{Path(sample.page).stem}/{sample.section}"
            counts[stem] += 1
            name = self.files[str(sample)] = f"{stem}.c" if counts[stem] == 1 else f"{stem}-{counts[stem]}.c"
            (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
            (FOLDER / name).write_text(f'#line {sample.line + 1} "{sample.page}"\n{sample.text}', encoding="utf-8")

    def run(self, host):
        on_ranks = "<polyad/mpi.h>" in host.read_text()
        if on_ranks and not HAS_MPI:
            raise Skipped("the samples in C that need MPI")
        mpi = " ".join(os.environ[name] for name in ("MPI_CPPFLAGS", "MPI_LIBS", "RUN_PATHS")) if on_ranks else ""
        flags = f"-std=c99 -pedantic -Wall -Werror -I. $(pkg-config --cflags --libs polyad) {mpi}"
        execute(f"cc -o host -x c '{host}' -x none {flags}", FOLDER)
        self.printed += execute("mpirun -n 2 ./host" if on_ranks else "./host", FOLDER)

    def c(self, sample):
        name = self.files[str(sample)]
        if not any(re.search(f'^#include "{name}"', host.read_text(), re.M) for host in HOSTS):
            found = any(squeeze(sample.text) in squeeze(path.read_text()) for path in SOURCE.glob("examples/*.c"))
            require(found, f'this is in no program of examples/, and none of tests/manual/hosts/ includes "{name}"')

    def text(self, sample):
        require(sample.text in self.printed, f"no program printed this, but\n{self.printed}")

"""Runs the samples that are shell commands, Python or data. Those of one page share a folder and Python's names."""

import importlib.util
import math
import os
import re
import shutil

from inputs import folder_for
from pages import HAS_MPI, OPTION, Skipped, Wrong, execute, helps, options_of, require
from unrun import reason_not_to_run

NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
ABSENT = {
    "mpirun": not HAS_MPI,
    "srun": not HAS_MPI,
    "gfortran": os.environ["FC"] == "no",
    **{tool: not shutil.which(tool) for tool in ("dot", "man", "xzcat")},
}


def check_polyad_words(command):
    for name, words in re.findall(r"(?<![\w.-])(?<!libs )polyad ([a-z]+)([^|;&]*)", command):
        require(name in helps(), f"there is no polyad {name}")
        unknown = set(OPTION.findall(words)) - options_of(name) - {"--help"}
        require(not unknown, f"polyad {name} has no {' '.join(sorted(unknown))}")


def absent_need(command):
    if re.search(r"\.mat\b", command) and not os.environ["MATIO_CPPFLAGS"]:
        return "matio"
    return next((word for word in command.split() if ABSENT.get(word)), None)


def is_whole_command(span):
    """Not a mere name such as `polyad info`, nor a pattern such as `polyad info FILE`."""
    is_command = re.match(r"(polyad|mpirun|dot|man|eval|cc) |.*\| polyad ", span)
    return is_command and re.search(r"[|$]|\w\.[a-z]|^man ", span) and not re.search(r"…|(?<![\w-])[A-Z]+\b", span)


def checked(line):
    """The shell's -e overlooks a failure before &&, which is right only after a test."""
    if line.startswith("["):
        return f"if {line.replace(' && ', '; then ', 1)}; fi"
    return f"{line} || exit" if "&&" in line else line


def agree(shown, printed, exactly):
    """The same words, with numbers in the same places; and if `exactly`, the same three digits."""
    if re.sub(NUMBER, "0", shown).split() != re.sub(NUMBER, "0", printed).split():
        return False
    pairs = zip(re.findall(NUMBER, shown), re.findall(NUMBER, printed), strict=True)
    return not exactly or all(math.isclose(float(a), float(b), rel_tol=1e-3) for a, b in pairs)


class Reader:
    """Follows one page from top to bottom."""

    def __init__(self, page, note_skip):
        self.folder = folder_for(page)
        self.names = {}
        self.note_skip = note_skip

    def can_run(self, command):
        check_polyad_words(command)
        reason = reason_not_to_run(command)
        if not reason and (need := absent_need(command)):
            reason = f"commands that need {need}"
        if reason:
            self.note_skip(reason)
        return not reason

    def sh(self, sample):
        lines = re.sub(r"(^| +)#.*", "", sample.text.replace("\\\n", ""), flags=re.M).splitlines()
        script = [checked(line) for line in lines if line and self.can_run(line)]
        if not script:
            raise Skipped
        # A job script may be requeued, and then finds its checkpoint.
        for _ in range(2 if "--requeue" in sample.text else 1):
            execute("\n".join(script), self.folder)

    def console(self, sample):
        require(sample.text.startswith("$ "), "a console sample starts with a command")
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", sample.text, re.M):
            require(self.can_run(command), "output is shown for a command that cannot be run")
            printed = execute(command, self.folder, status=1 if shown.startswith("polyad: ") else 0)
            # Where iterations stop depends on the processor.
            require(agree(shown, printed, "iterations" not in shown), f"{command} printed\n{printed}")

    def span(self, sample):
        if is_whole_command(sample.text):
            return self.sh(sample)
        check_polyad_words(sample.text)
        reason_not_to_run(sample.text)

    def data(self, sample):
        name = sample.kind.split()[1]
        (self.folder / name).write_text(sample.text)
        execute(f"polyad info {name}", self.folder)

    def python(self, sample):
        build = os.getcwd()
        os.chdir(self.folder)
        try:
            code = compile("\n" * sample.line + sample.text, sample.page, "exec")
            for module in ("pyttb", "tensorly"):
                if module in code.co_names and not importlib.util.find_spec(module):
                    raise Skipped("Python that needs pyttb and TensorLy, which was only compiled")
            exec(code, self.names)
        except Skipped:
            raise
        except Exception as error:
            raise Wrong(repr(error)) from error
        finally:
            os.chdir(build)

"""What the manual mentions must exist, and what exists must be mentioned."""

import functools
import re

from inputs import INPUTS
from pages import HEADING, OPTION, SCRATCH, SOURCE, anchor, examples_of, execute, helps, options_of, read_page, require
from unrun import configure_help

FOLDERS = "backends|cli|codelets|examples|fortran|graphs|include|io|m4|runtime|tests"
C_NAME = re.compile(r"(?<![\w/])(?:polyad|POLYAD)_\w+")
PREFIX = SCRATCH / "prefix"
HEADERS = PREFIX / "include/polyad"


def require_none(found, complaint):
    require(not found, f"{complaint}: {', '.join(sorted(found))}")


def spans(page):
    return [s.text for s in page.samples if s.kind == "span" and s.section != "flags-of-other-programs"]


def check_links(page):
    def leads_somewhere(link):
        name, _, section = link.partition("#")
        target = (SOURCE / page.name).parent / name if name else SOURCE / page.name
        return target.exists() and (not section or section in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)]+)\)", page.prose)
    require_none({link for link in links if not leads_somewhere(link)}, "links lead nowhere")


@functools.cache
def anchors(path):
    return [anchor(heading) for heading in HEADING.findall(read_page(path).prose)]


def check_paths(page):
    paths = [span for span in spans(page) if re.fullmatch(rf"({FOLDERS})/[\w./*]*", span)]
    absent = {path for path in paths if not any(SOURCE.glob(path.rstrip("/"))) and not (PREFIX / path).exists()}
    require_none(absent, "no such files")


@functools.cache
def names_in_sources():
    files = [path for folder in FOLDERS.split("|") for path in (SOURCE / folder).rglob("*.[ch]")]
    return {name for path in [*files, SOURCE / "quickstart"] for name in C_NAME.findall(path.read_text("utf-8"))}


def check_c_names(page):
    names = {name for span in spans(page) for name in C_NAME.findall(span) if not name.endswith("_")}
    require_none(names - names_in_sources(), "no such names")


@functools.cache
def known_options():
    scripts = [SOURCE / "quickstart", SOURCE / "tests/mpi/mpirun", *SOURCE.glob("bench/**/*.py")]
    texts = [*helps().values(), configure_help(), *(path.read_text("utf-8") for path in scripts)]
    return set(OPTION.findall("".join(texts)))


def check_options(page):
    options = {option for span in spans(page) if span.startswith("--") for option in OPTION.findall(span)}
    require_none(options - known_options(), "no such options")


PAGE_CHECKS = [check_links, check_paths, check_c_names, check_options]


def check_help(command, pages):
    """It has examples, and the manual, the installed man page and the completion have all that it lists."""
    options = options_of(command)
    require(options and examples_of(command), "it lists no options, or no examples")
    require_none(options - {o for p in pages for span in spans(p) for o in OPTION.findall(span)}, "the manual lacks")

    man_page = (PREFIX / f"share/man/man1/polyad-{command}.1").read_text().replace("\\-", "-")
    require_none({text for text in [*options, *examples_of(command)] if text not in man_page}, "the man page lacks")

    offered = execute(
        f". prefix/share/bash-completion/completions/polyad; COMP_WORDS=(polyad {command} --) COMP_CWORD=2\n"
        f'_polyad polyad -- {command} && echo "${{COMPREPLY[*]}}"'
    )
    require_none(set(offered.split()) ^ options ^ {"--help"}, "the completion differs in")


JSON_COMMANDS = [
    "cp data.tns --rank 1:2 --iters 1",
    "als train.csv --rank 1 --test test.csv --top 1",
    "qr x.npy --window 8",
    "info data.tns --rank 1",
    "info model.npz",
    "devices",
]


def check_json_keys(pages):
    printed = "".join(execute(f"polyad {command} --json --quiet", INPUTS) for command in JSON_COMMANDS)
    keys = set(re.findall(r'"(\w+)":', printed))
    require("fit" in keys, f"no keys were found in\n{printed}")
    require_none(keys - {span for page in pages for span in spans(page)}, "the manual lacks the keys")


def declared(header):
    """Its functions, variables and types. tests/installed checks that the library exports just those."""
    code = re.sub(r"/\*.*?\*/", "", header.read_text("utf-8"), flags=re.S)
    exported = re.findall(r"^POLYAD_API [^(;]*?(\w+)[(;]", code, re.M)
    return {*exported, *re.findall(r"^typedef [^{(;]*?(\w+) ?[{(;]", code, re.M)}


def check_reference():
    """A header's section of the reference has a table of just what the header declares."""
    prose = read_page(SOURCE / "doc/reference.md").prose
    sections = dict(re.findall(r"^### `polyad/([\w.]+)`\n(.*?)(?=^#|\Z)", prose, re.M | re.S))
    require_none(sections.keys() ^ {header.name for header in HEADERS.glob("*.h")}, "the headers differ in")
    differences = set()
    for name, section in sections.items():
        listed = re.findall(r"`(polyad_\w+)`", " ".join(re.findall(r"^\|([^|]*)\|", section, re.M)))
        differences |= {f"{difference} ({name})" for difference in set(listed) ^ declared(HEADERS / name)}
    require_none(differences, "missing or invented")

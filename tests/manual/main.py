"""Runs every sample of the manual and of --help. doc/architecture.md says how; tests/manual/run starts this."""

import collections
import sys

import mentions
from inputs import make_inputs
from pages import Skipped, Wrong, help_page, helps, manual_pages
from programs import HOSTS, Programs
from scripts import Reader, is_whole_command

counts = collections.Counter()
skips = collections.Counter()


def attempt(where, check, *arguments, counted=True):
    try:
        check(*arguments)
        counts["passed"] += counted
    except Skipped as skipped:
        skips.update(skipped.args)
    except Wrong as wrong:
        counts["failed"] += 1
        print(f"{where}: {wrong}")


def refuse(sample):
    raise Wrong(f'the test cannot run a block of the kind "{sample.kind}"; see doc/architecture.md')


def follow(page, programs):
    reader = Reader(page, lambda reason: skips.update([reason]))
    runners = {"sh": reader.sh, "console": reader.console, "span": reader.span, "python": reader.python}
    runners |= {"c": programs.c, "text": programs.text}
    for sample in page.samples:
        runner = reader.data if sample.kind.startswith("text ") else runners.get(sample.kind, refuse)
        attempt(sample, runner, sample, counted=sample.kind != "span" or bool(is_whole_command(sample.text)))


def main(wanted):
    pages = manual_pages()
    for page in pages:
        for check in mentions.PAGE_CHECKS:
            attempt(page.name, check, page)
    for command in filter(None, helps()):
        attempt(f"polyad {command} --help", mentions.check_help, command, pages)
    attempt("doc/reference.md", mentions.check_reference)

    programs = Programs(pages)
    for host in HOSTS:
        attempt(host.name, programs.run, host)
    make_inputs()
    attempt("--json", mentions.check_json_keys, pages)
    for page in pages + [help_page(command) for command in helps()]:
        if page.name in wanted or not wanted:
            follow(page, programs)

    for reason, count in skips.items():
        print(f"SKIPPED: {reason} ({count})")
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    return counts["failed"] > 0


sys.exit(main(sys.argv[1:]))

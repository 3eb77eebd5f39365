"""Results on disk: a JSON file for each part, in which running a job again replaces only that job's records."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from .records import Record
from .session import Job, Part

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Store:
    folder: Path

    def read(self, name: str) -> dict[str, Any]:
        path = self.folder / f"{name}.json"
        return dict(json.loads(path.read_text())) if path.exists() else {}

    def write(self, name: str, content: dict[str, Any]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / "draft"
        draft.write_text(json.dumps(content, indent=1, ensure_ascii=False))
        draft.replace(self.folder / f"{name}.json")

    def add(self, part: Part, job: Job, seconds: float, records: Sequence[Record]) -> None:
        entries = [{type(record).__name__: asdict(record)} for record in records]
        self.write(part.name, self.read(part.name) | {job.name: {"seconds": seconds, "records": entries}})

    def records(self, parts: Sequence[Part], kind: type[R]) -> Iterator[tuple[Part, Job, R]]:
        """In the order of the parts' jobs."""
        for part in parts:
            stored = self.read(part.name)
            for job in (job for job in part.jobs if job.name in stored):
                for entry in stored[job.name]["records"]:
                    if kind.__name__ in entry:
                        yield part, job, kind(**entry[kind.__name__])

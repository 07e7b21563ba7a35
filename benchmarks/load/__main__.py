"""The site at the reliability paper's size, and at ten times that: see docs/measurements.md.

`bulk` fills a site in WORK, which the other steps then use.
"""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.load import corpus, crowd, peer
from testkit.deployment import Site
from testkit.services import PostgreSQL, Redis

INSIDE = "benchmarks.load.inside"


@contextmanager
def opened(folder: Path, database: str) -> Iterator[tuple[Site, PostgreSQL | None]]:
    if database == "sqlite":
        yield Site(folder), None
        return
    # Durable, as a real one is. Its folder is in WORK, which the user `nobody` must reach.
    with PostgreSQL(folder.with_name(f"{folder.name}-server")) as server, Redis() as broker:
        yield Site(folder, {"DATABASE_URL": server.url(), **broker.for_new_site()}), server


def bulk(site: Site, options: argparse.Namespace) -> None:
    table = corpus.write_table(options.corpora, options.times, site.folder / "answers.tsv")
    for step in options.only or ["importing", "scoring", "exporting"]:
        took = site.call(f"{INSIDE}:measured", step, str(table))
        print(f"{step}: {took['seconds']:.1f} s, {took['cpu']:.1f} s of CPU, {took['peak']} MB")


def pages(site: Site, options: argparse.Namespace) -> None:
    for name, milliseconds, queries in site.call("benchmarks.load.pages:measure"):
        print(f"{milliseconds:6.0f} ms {queries:4} queries  {name}")


def costs(site: Site, options: argparse.Namespace) -> None:
    for name, milliseconds, queries in site.call("benchmarks.load.costs:measure"):
        print(f"{milliseconds:6.1f} ms {queries:4.1f} queries  {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["bulk", "pages", "costs", "turkle", "crowd"])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--database", choices=["postgresql", "sqlite"], default="postgresql")
    parser.add_argument("--times", type=int, default=1, help="the size, in papers")
    parser.add_argument("--only", action="append", help="of bulk: importing, scoring or exporting")
    parser.add_argument("--turkle", type=Path, help="a Python that has turkle and psycopg2")
    parser.add_argument("--transcribers", type=int, default=300, help="in the crowd")
    parser.add_argument("--seconds", type=int, default=60, help="how long the crowd works")
    parser.add_argument("--no-drafting", action="store_true", help="while the crowd works")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # The servers stop with us.
    folder = options.work.resolve() / f"{options.database}-{options.times}"
    with opened(folder, options.database) as (site, server):
        if options.step == "turkle":
            peer.compare(site, server, options.turkle)
        elif options.step == "crowd":
            talks = [] if options.no_drafting else options.corpora.resolve().glob("captions/*.opus")
            crowd.run(site, options.transcribers, options.seconds, sorted(talks))
        else:
            {"bulk": bulk, "pages": pages, "costs": costs}[options.step](site, options)


if __name__ == "__main__":
    main()

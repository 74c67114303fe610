"""amscluster brief, which reads a run's folder and changes nothing in it."""

import argparse

from amscluster.cli.console import say
from amscluster.corpus.dates import parse_date
from amscluster.report.brief.file import check_replaceable, write_brief
from amscluster.run.folder import reading
from amscluster.run.index import run_folder
from amscluster.util.errors import InputError
from amscluster.util.language import chosen_language, said


def brief(args: argparse.Namespace) -> None:
    check_replaceable(args.out)
    last, language = args.date and parse_date(args.date), chosen_language(args.language)
    if args.date is not None and not last:
        raise InputError(f"--date {args.date}: expected a date such as 2025-06-13.")
    if args.days < 1:
        raise InputError(f"--days {args.days}: expected 1 or more.")
    with reading(run_folder(args.run), args.run_input) as opened:
        edited, notes = opened.edited()
        written = write_brief(edited, args.out, language, last, args.days)
    leads = (f"{n}. {lead['headline']}" for n, lead in enumerate(written["leads"], 1))
    days = " – ".join(dict.fromkeys(filter(None, (written["first"], written["last"]))))
    done = said(("Brief{}: {}", "简报{}：{}"), language)
    say(*notes, *leads, done.format(days and f" {days}", args.out))

"""amscluster open, which serves a run's report on this machine until it is stopped."""

import argparse
import logging
import socket
import sys
import threading
import webbrowser

import waitress

from amscluster.cli.console import say
from amscluster.cli.server.access import Access
from amscluster.cli.server.routes import create_app
from amscluster.cli.server.served_run import ServedRun
from amscluster.cli.server.uploads import MAX_UPLOAD_BYTES
from amscluster.run.index import run_folder
from amscluster.util.language import chosen_language, said

_THREADS = 8  # a browser makes six requests at a time
_HOW_TO_STOP = (
    "Leave this window open while you work, and press Ctrl+C to stop. Whoever has this address on "
    "this machine can read and change the run.",
    "使用期间请保持本窗口开启，按 Ctrl+C 结束。本机上持有此地址的人都能查看和修改结果。",
)


def serve(args: argparse.Namespace) -> None:
    run = ServedRun(run_folder(args.run), args.run_input)
    run.page()  # a folder that does not open is reported here, and not in the browser
    with socket.create_server(("127.0.0.1", 0)) as listener:
        access = Access(create_app(run), listener.getsockname()[1])
        say(access.address, said(_HOW_TO_STOP, chosen_language()))
        sys.stdout.flush()
        if not args.no_browser:  # a browser in the terminal would never return
            opening = access.single_use_address
            threading.Thread(target=webbrowser.open, args=[opening], daemon=True).start()
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        waitress.create_server(
            access,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MAX_UPLOAD_BYTES,
            ident="amscluster",
        ).run()

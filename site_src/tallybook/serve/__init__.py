"""`tallybook serve`: the site in memory, rebuilt on each save."""

import threading
import time
from pathlib import Path

from tallybook import console
from tallybook.diagnostics import UsageError
from tallybook.progress import track_progress
from tallybook.serve.http import PreviewServer
from tallybook.serve.preview import Preview
from tallybook.serve.watcher import watch_directories


def serve_preview(path: Path, port: int) -> None:
    preview = Preview(path)
    try:
        server = PreviewServer(port, preview)
    except OSError as error:
        raise UsageError(f"port {port} cannot be used: {error.strerror}. Choose another with --port.") from None
    with server:
        _rebuild_and_report(preview, [])
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            for index, changed_paths in enumerate(watch_directories(lambda: preview.watched_directories)):
                _rebuild_and_report(preview, changed_paths)
                if index == 0:  # the watcher is running, so no later save is missed
                    print(f"Serving at http://127.0.0.1:{server.server_port}/ (Ctrl-C stops it)", flush=True)
        except KeyboardInterrupt:
            print("\nStopped.")
        finally:
            server.shutdown()


def _rebuild_and_report(preview: Preview, changed_paths: list[str]) -> None:
    start_time = time.perf_counter()
    if preview.rebuild_site(changed_paths, track_progress):
        console.print_diagnostics(preview.diagnostics, annotate=False)
        seconds = time.perf_counter() - start_time
        outcome = "Not built" if preview.diagnostics.error_count else f"Built in {seconds:.2f} s"
        print(f"{outcome}: {console.summarize_diagnostics(preview.diagnostics)}.", flush=True)

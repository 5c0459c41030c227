"""The list of commands, and what becomes of a failure."""

import typer

from ingest_pipeline.cli import extract

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(extract.extract)


@app.callback()
def ingest() -> None:
    """Turn a company's financial paperwork into proved rows and a double-entry journal."""


def main() -> None:
    app(prog_name="ingest")

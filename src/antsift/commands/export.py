"""`antsift export`: a result's model as one file."""

from pathlib import Path

import click

from antsift.commands.options import say


@click.command("export")
@click.argument("result", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="A new .antsift or .onnx file; for rules, .antsift or .sql.",
)
def command(result: Path, out: Path) -> None:
    """Write the model of the result in DIR as one file that holds no training row.

    `antsift.load_model` and `antsift apply` take a .antsift file. An .onnx file includes the
    preprocessing. Rules and a points score can also be written as .sql.
    """
    from antsift.workflows.export import export
    from antsift.workflows.result import load

    loaded = load(result)
    export(loaded, out)
    say(f"Model {loaded.model.identifier}: {out} ({out.stat().st_size / 1024:,.0f} KiB)")

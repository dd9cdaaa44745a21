"""`antsift compare`: what differed between two runs, and how their scores changed."""

import json
from pathlib import Path

import click

from antsift.commands.options import say
from antsift.commands.run import own_conf, own_project
from antsift.commands.running import open_session, quieten_kedro
from antsift.errors import InputError, suggest


@click.command("compare")
@click.argument("first", metavar="VERSION")
@click.argument("second", metavar="VERSION")
@click.option("--folder", type=click.Path(path_type=Path), help="Where data/ is.  [default: here]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
def command(first: str, second: str, folder: Path | None, as_json: bool) -> None:
    """Say what differed between two runs, and the paired change in their held-out scores.

    A VERSION is what a run printed, and the name of its record in data/runs.
    """
    quieten_kedro()
    from antsift.pipelines.comparing import score_changes, what_differed
    from antsift.runtime.failures import catalog_errors
    from antsift.runtime.records import RecordFolder

    folder = (folder or own_project() or Path.cwd()).absolute()
    records = RecordFolder(folder).records()
    versions = [Path(version).name.removesuffix(".json") for version in (first, second)]
    for version in versions:
        if version not in records:
            advice = (
                suggest(version, records) if records else "Name the runs' folder with --folder."
            )
            raise InputError(f"{folder / 'data' / 'runs'} has no run {version}. {advice}")
    differed = what_differed(*map(records.__getitem__, versions))
    session = open_session(folder, own_conf())
    with session, catalog_errors():
        catalog = session.load_context().bare_catalog()
        changes = score_changes(catalog, *((v, records[v]) for v in versions))

    if as_json:
        scores = json.loads(changes.to_json(orient="records"))
        click.echo(json.dumps({"versions": versions, "differed": differed, "scores": scores}))
        return
    say(f"From {versions[0]} to {versions[1]}")
    for key, (before, after) in differed.items():
        say(f"  {key}: {before} -> {after}")
    if not differed:
        say("  The parameters, tables and software are the same.")
    say()
    if changes.empty:
        say("The runs have no held-out score in common.")
        return
    shown = changes.drop(columns="paired").astype({"low": float, "high": float})
    signed = dict.fromkeys(("change", "low", "high"), "{:+.3f}".format)
    text = shown.to_string(index=False, float_format="%.3f", formatters=signed, na_rep="")
    for line in text.splitlines():
        say(line)
    if changes["paired"].any():
        say("low and high: the 95% interval of the change, paired on the same held-out splits.")
    if not changes["paired"].all():
        say("A change without an interval is not paired, and may be the luck of other splits.")

"""The manual and --help cover the product, and their links lead somewhere."""

import re
from pathlib import Path

import typer
from typer.testing import CliRunner

from askmesh.settings import Settings
from askmesh_cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
MANUAL = "".join(page.read_text() for page in PAGES)


def commands(command=None, words=()):
    """Each command and group, with the words that call it."""
    command = command or typer.main.get_command(app)
    yield words, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, name))


def undocumented(names):
    return sorted({name for name in names if not re.search(rf"{name}(?![\w-])", MANUAL)})


def test_every_command_and_option_is_documented():
    names = [" ".join(["askmesh", *words]) for words, _ in commands()]
    options = [option for _, command in commands() for option in command.params if not option.hidden]
    # Either of --teach and --no-teach will do, so the last is taken.
    names += [name for option in options if (name := [*option.opts, *option.secondary_opts][-1])[0] == "-"]
    assert {"askmesh review export", "--no-teach"} <= set(names)
    assert undocumented(names) == []


def test_every_metric_and_setting_is_documented():
    source = "".join(
        path.read_text() for top in ("askmesh", "gateway", "services") for path in (ROOT / top).rglob("*.py")
    )
    metrics = re.findall(r'\b(?:Counter|Gauge|Histogram|Summary|Info)\(\s*"(\w+)"', source)
    assert "grpc_server_handled_total" in metrics
    names = [f"{metric}(_total|_info)?" for metric in metrics]
    assert undocumented(names + [f"ASKMESH_{name.upper()}" for name in Settings.model_fields]) == []


def test_help_cuts_no_description_short():
    for words, command in commands():
        if hasattr(command, "commands"):
            output = CliRunner().invoke(app, [*words, "--help"], terminal_width=78).output
            assert "..." not in output.split("Commands:")[1], output


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, path, anchor)
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:])

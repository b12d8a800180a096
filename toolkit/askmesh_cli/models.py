"""`askmesh models`."""

import typer

app = typer.Typer(help="Manage the pretrained models.", rich_markup_mode=None)


@app.command("pull")
def pull() -> None:
    """Download every model now, so that askmesh works offline."""
    from askmesh.english.pipeline import fetched
    from askmesh.models.encoder import shared_encoder
    from askmesh.models.pretrained import model_cache
    from askmesh.serving.metrics import MODELS
    from askmesh_web.answering import load_models

    # Loading them is what downloads and converts them, and proves that they work.
    shared_encoder()
    load_models()
    # Even where it is installed with pip, since the other machine may lack it.
    pipeline = fetched()
    loaded = [sample.labels["model"] for family in MODELS.collect() for sample in family.samples]
    print(*loaded, pipeline.name, sep="\n")
    print(f"These are in {model_cache()}.")
    print("On a machine with no network, copy that folder there and set ASKMESH_MODELS to it.")

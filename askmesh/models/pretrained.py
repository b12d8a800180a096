"""Pretrained models: fetched once at a pinned revision, or read from a folder the user names."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from askmesh.errors import StorageError
from askmesh.serving.metrics import report_model


def model_cache() -> Path:
    return Path(os.environ.get("ASKMESH_MODELS") or platformdirs.user_cache_path("askmesh") / "models")


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str

    @property
    def folder(self) -> Path:
        return model_cache() / self.repository / self.revision[:12]

    def file(self, name: str) -> Path:
        report_model(self.repository, self.revision[:12])
        path = self.folder / name
        if not path.exists():
            # Imported here because it costs more than answering a question does.
            from huggingface_hub import hf_hub_download

            try:
                hf_hub_download(self.repository, name, revision=self.revision, local_dir=self.folder)
            except Exception as error:
                raise StorageError(
                    f"Cannot download {name} of {self.repository} ({type(error).__name__}). "
                    "Check the connection to huggingface.co, or run `askmesh models pull` on a machine that "
                    f"has one and copy its folder to {model_cache()}."
                ) from error
        return path

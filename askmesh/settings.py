"""Server settings. Each is also an ASKMESH_* variable, and an option given on the command line wins."""

from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from askmesh.errors import BadInputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ASKMESH_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("askmesh"))
    device: Literal["auto", "cpu", "cuda"] = "auto"

    host: str = "127.0.0.1"
    # Unset, each service takes its own default port; 0 takes any free one.
    port: int | None = Field(None, ge=0, le=65535)
    http_port: int | None = Field(None, ge=0, le=65535)
    token: SecretStr | None = None
    insecure: bool = False

    # Addresses of inner services that run elsewhere.
    linker: str | None = None
    ranker: str | None = None
    web: str | None = None

    deadline_seconds: float = Field(10, gt=0)
    max_deadline_seconds: float = Field(60, gt=0)
    shutdown_seconds: float = Field(5, ge=0)
    max_calls: int = Field(64, ge=1)
    threads: int | None = Field(None, ge=1)
    log_questions: bool = False


def load_settings(**options: Any) -> Settings:
    """The settings from the environment, overridden by each option that is not None."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        origin = f"ASKMESH_{name.upper()}" if options.get(name) is None else f"--{name.replace('_', '-')}"
        raise BadInputError(f"{origin} is not valid: {problem['msg']}. Correct it or leave it out.") from None

"""Server settings. Each is also an ASKMESH_* variable, and an option given on the command line wins."""

import os
import re
from pathlib import Path
from typing import Any, Literal, Self, get_args

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from askmesh.credentials import secret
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
    # Public names that browsers reach the HTTP port by, with commas between them.
    http_hosts: str = ""

    # Addresses of inner services that run elsewhere.
    linker: str | None = None
    ranker: str | None = None
    web: str | None = None

    deadline_seconds: float = Field(10, gt=0)
    max_deadline_seconds: float = Field(60, gt=0)
    drain_seconds: float = Field(0, ge=0)
    shutdown_seconds: float = Field(5, ge=0)
    max_calls: int = Field(64, ge=1)
    threads: int = Field(max(4, os.cpu_count() or 1), ge=1)
    workers: int = Field(1, ge=1, le=256)
    log_calls: bool = False
    log_questions: bool = False
    log_for_review: bool = False
    # Unset, it is in the home.
    review_file: Path | None = None

    # Outside search. With none of these five set, no question leaves the machine.
    searxng_url: SecretStr | None = None
    brave_key: SecretStr | None = None
    mediawiki_url: SecretStr | None = None
    opensearch_url: SecretStr | None = None
    search_plugins: str = ""
    brave_url: str = "https://api.search.brave.com"
    opensearch_fields: str = Field("text,title,url", pattern=r"^[^,]+(,[^,]*){0,2}$")
    search_contact: str = ""
    search_seconds: float = Field(4, gt=0)
    # Calls a second to each service; unset, each has its own.
    search_rate: float | None = Field(None, gt=0)
    search_rest_seconds: float = Field(30, ge=0)
    search_cache_size: int = Field(500, ge=1)
    search_cache_seconds: float = Field(600, ge=0)

    @field_validator("token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not re.fullmatch(r"[!-~]+", token.get_secret_value()):
            raise ValueError("use ASCII letters, digits and punctuation, with no spaces")
        return token

    @property
    def plain_token(self) -> str | None:
        return self.token.get_secret_value() if self.token else None

    def without_outside_search(self) -> Self:
        services = dict.fromkeys(("searxng_url", "brave_key", "mediawiki_url", "opensearch_url"))
        return self.model_copy(update={**services, "search_plugins": ""})


def load_settings(**options: Any) -> Settings:
    """The settings from the environment, overridden by each option that is not None."""
    secrets = {
        name: secret(f"ASKMESH_{name.upper()}")
        for name, field in Settings.model_fields.items()
        if SecretStr in get_args(field.annotation)
    }
    given: list[tuple[str, Any]] = [*secrets.items(), *options.items()]
    try:
        return Settings(**{name: value for name, value in given if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        origin = f"ASKMESH_{name.upper()}" if options.get(name) is None else f"--{name.replace('_', '-')}"
        raise BadInputError(f"{origin} is not valid: {problem['msg']}. Correct it or leave it out.") from None

"""Finds what a question to tables may refer to. It aims to miss nothing, and the ranker picks what counts."""

from askmesh_linker.tables.linker import TableLinker

__all__ = ["TableLinker"]

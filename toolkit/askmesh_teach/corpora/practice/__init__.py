"""Small invented graphs from many walks of life, for the shipped networks to practise on."""

from askmesh_teach.corpora.practice.graphs import (
    practice_phrasebook,
    practice_phrasings,
    write_practice_graphs,
)

__all__ = ["practice_phrasebook", "practice_phrasings", "write_practice_graphs"]

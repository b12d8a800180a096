"""Says why each selected answer follows from its evidence, in words taken from the question and the reply.

A warrant has the keyword form of Singh et al. 2021: a phrase of the claim, the unstated step, and a phrase
of the evidence.
"""

from askmesh_gateway.warrants.quoting import evidence_words, premise
from askmesh_gateway.warrants.writer import add_warrants

__all__ = ["add_warrants", "evidence_words", "premise"]

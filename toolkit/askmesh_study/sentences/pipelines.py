"""The spaCy pipeline that studies each language."""

from importlib.util import find_spec

import spacy
from spacy.language import Language as Pipeline

from askmesh.english.pipeline import english
from askmesh_web.worthy.language import Language

# They are licensed for non-commercial use only, so we never fetch one unasked.
ITALIAN = ("it_core_news_sm", "it_core_news_md", "it_core_news_lg")


def pipeline_for(language: Language) -> Pipeline:
    """For Italian without one of its pipelines, a tokeniser and nothing else."""
    if language == "en":
        return english("ner", "lemmatizer")
    installed = next(filter(find_spec, ITALIAN), None)
    return spacy.load(installed, exclude=["ner", "lemmatizer"]) if installed else spacy.blank("it")

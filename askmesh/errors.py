"""Errors that are shown to the user as one line: the cause, then the next step."""


class AskmeshError(Exception):
    """Something that the user can put right."""


class BadInputError(AskmeshError):
    """A question, file or option that cannot be used."""


class MixedCurrenciesError(BadInputError):
    """A query would add or compare amounts in different currencies."""


class NoDataError(AskmeshError):
    """There is nothing to answer from yet."""


class StorageError(AskmeshError):
    """Stored data or a model cannot be read or written."""

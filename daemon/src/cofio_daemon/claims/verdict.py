"""What a new claim can mean for a stored one."""

from enum import StrEnum


class Verdict(StrEnum):
    #: The new one adds nothing, and need not be stored.
    SAME = "same"
    REPLACES = "replaces"
    MAY_DISAGREE = "may_disagree"
    DISTINCT = "distinct"


def replaces_if(sure: object) -> Verdict:
    return Verdict.REPLACES if sure else Verdict.MAY_DISAGREE


def flagged_if(doubt: object) -> Verdict:
    return Verdict.MAY_DISAGREE if doubt else Verdict.DISTINCT


def at_most_flagged(verdict: Verdict) -> Verdict:
    return flagged_if(verdict is not Verdict.DISTINCT)

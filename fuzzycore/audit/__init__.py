"""Check that a rule base is complete, distinguishable, consistent and compact.

The criteria are those of Jin, von Seelen and Sendhoff (1999). `audit` checks them all. Each measure is also a
plain function of a model, so that a search can hold it to a limit.
"""

from fuzzycore.audit.consistency import contradictions, inconsistency
from fuzzycore.audit.coverage import term_gaps
from fuzzycore.audit.findings import Audit, Finding, audit
from fuzzycore.audit.prior import load_prior, prior_rules
from fuzzycore.audit.redundancy import redundant_rules
from fuzzycore.audit.similarity import neighbours

__all__ = [
    "Audit",
    "Finding",
    "audit",
    "contradictions",
    "inconsistency",
    "load_prior",
    "neighbours",
    "prior_rules",
    "redundant_rules",
    "term_gaps",
]

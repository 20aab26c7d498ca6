"""From the name of a kind of model to the learner that searches for it."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fuzzycore.encoding.forms.decoding import KindDecoder
from fuzzycore.encoding.forms.tail import SCATTER, SET_GENES, STRAIGHT, TYPE2, WORDS, Form, tail_length
from fuzzycore.encoding.forms.variation import KindBreeder, WinnerBreeder
from fuzzycore.encoding.layout import CONDITIONS
from fuzzycore.encoding.variation import Breeder
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.rounding import round_to
from fuzzycore.tasks.supervised.examples import Examples
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.training.blocks import Rows

log = logging.getLogger(__name__)


class Combination(NamedTuple):
    rules: int  # the most, unless the user says otherwise
    lead: float  # see `Form`
    slopes: int = 0


_NUMBERS = {
    "singleton": Combination(10, 0.5),
    "mamdani": Combination(15, 0.5),
    "tsk": Combination(10, 1.5, 8),
}
_CLASSES = {"winner": Combination(40, 0.0)}
# The terms that may stand before a combination's name, and the regressor that each is alone.
_SETS = {"scatter": (SCATTER, "tsk"), "type2": (TYPE2, "singleton")}
# A centroid is always diluted, so the outer words must peak beyond the target's range for it to reach the ends.
_WORDS_REACH = 1.3
# Beyond this a descent has so many parameters that a child takes seconds.
_MOST_RULES = 100


def kind_names(classify: bool) -> list[str]:
    plain = list(_CLASSES if classify else _NUMBERS)
    joined = [f"{sets}-{name}" for sets in _SETS for name in plain if (sets, name) != ("type2", "mamdani")]
    return ["vote" if classify else "additive", *plain, *_SETS, *joined]


def make_learner(examples: Examples, settings: SupervisedOptions) -> Learner:
    target, classify = examples.target, bool(examples.target.classes)
    known = kind_names(classify)
    kind = settings.kind.lower() if settings.kind else known[0]
    if kind not in known and kind in kind_names(not classify):
        holds = "classes" if classify else "numbers"
        raise InputError(
            f"The kind {kind!r} cannot predict {target.name!r}, which is taken as {holds}. "
            f"Choose from {', '.join(known)}, or set the task."
        )
    if kind not in known:
        raise unknown("kind", kind, known)
    return Learner(examples, settings) if kind == known[0] else KindLearner(examples, settings, kind)


class KindLearner(Learner):
    def __init__(self, examples: Examples, settings: SupervisedOptions, kind: str) -> None:
        prefix, _, name = kind.partition("-")
        sets, alone = _SETS.get(prefix, (STRAIGHT, prefix))
        name = name or ("winner" if examples.target.classes else alone)
        combination = (_NUMBERS | _CLASSES)[name]
        _check(settings, kind, sets)
        rules = settings.max_rules or max(
            combination.rules, 2 * len(examples.target.classes), len(settings.require)
        )
        super().__init__(examples, settings.model_copy(update={"max_rules": rules}))
        numbers = sum(not feature.members for feature in self.features.each)
        self.form, words = Form(min(combination.slopes, numbers), sets, combination.lead), tuple[float, ...]()
        if name == "mamdani":
            words, (centre, scale) = self._words(), (self.decoder.centre, self.decoder.scale)
            step = (words[2] - words[1]) / scale
            self.form = self.form._replace(first_word=(words[1] - centre) / scale, word_step=step)
        space, longest = self.space, self.space.longest_rule
        self.space = space._replace(
            outputs=len(examples.target.classes) or 1,
            max_conditions=min(settings.max_conditions, space.max_rules * (longest + self.form.slopes)),
            tail=tail_length(self.form, longest),
        )
        slopes = CONDITIONS + 2 * longest + 2
        owners = slopes + 2 * self.form.slopes
        self.tail_features = (
            *range(slopes, owners, 2),
            *range(owners, slopes - 2 + self.space.tail, SET_GENES),
        )
        low, high = float(examples.truth.min()), float(examples.truth.max())
        shared, span = vars(replace(self.decoder, space=self.space)), (low, high) if low < high else None
        self.decoder = KindDecoder(**shared, form=self.form, span=span, words=words)
        if examples.chunks:
            log.info(
                "A %s model is fitted to a sample of %d rows, and scored on all.", kind, len(examples.truth)
            )

    def _make_breeder(self, rows: Rows) -> Breeder:
        return (WinnerBreeder if self.space.classify else KindBreeder)(self.space, rows, self.form)

    def _words(self) -> tuple[float, ...]:
        """Round, even steps over the target's range, leaving out a stray value or two."""
        truth = self.examples.truth
        low, high = np.quantile(truth, [0.002, 0.998]).tolist()
        exact = _WORDS_REACH * max(high - low, self.decoder.scale) / (WORDS - 1)
        step, middle = round_to(exact, exact / 10), round_to((low + high) / 2, exact / 10)
        return tuple(round_to(middle + step * (at - WORDS // 2), exact / 10) for at in range(-1, WORDS + 1))


def _check(settings: SupervisedOptions, kind: str, sets: int) -> None:
    if settings.monotone:
        raise InputError(
            f"Monotone constraints hold by construction only where rules add up, and those of a {kind} model "
            "do not. Leave the kind unset, or drop the constraints."
        )
    if sets == SCATTER and (settings.terms or "gm3m" in (*(settings.objectives or ()), *settings.limits)):
        asked = "Your own terms need" if settings.terms else "gm3m needs"
        raise InputError(
            f"{asked} one partition for each variable, and a {kind} model's rules have their own sets."
        )
    if (settings.max_rules or 0) > _MOST_RULES:
        raise InputError(f"A {kind} model has at most {_MOST_RULES} rules, not {settings.max_rules}.")

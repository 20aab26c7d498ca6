"""The options of a job that learns from a table: the learner's own, and those that set test rows aside."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from fuzzycore.tasks.options import Column, FilePath
from fuzzycore.tasks.supervised.options import SupervisedOptions

DEFAULT_TEST_FOLDS = 5


class SupervisedJobOptions(SupervisedOptions):
    test_fold: int | None = Field(
        None, ge=0, description="Learn without this fold's rows, and score every model on them in test.csv."
    )
    test_folds: Annotated[int | None, Field(ge=2, le=1000)] = Field(
        None, description="How many test folds to cut the table into, the same for every seed. Unset, 5."
    )
    test_fold_column: Column = Field(
        None, description="A column with each row's test fold, if the folds are given. No model uses it."
    )
    test_fold_file: FilePath = Field(
        None, description="A file with each row's test fold on a line, if the folds are given."
    )

    @property
    def for_learner(self) -> SupervisedOptions:
        """The options without those of the test rows, of which the learner knows nothing."""
        given = self.model_fields_set & SupervisedOptions.model_fields.keys()
        return SupervisedOptions.model_construct(**{name: getattr(self, name) for name in given})

    @model_validator(mode="after")
    def _test_rows_are_defined(self) -> Self:
        sources = [
            name for name in ("test_folds", "test_fold_column", "test_fold_file") if getattr(self, name)
        ]
        if len(sources) > 1:
            raise ValueError(f"Give only one of {', '.join(sources)}.")
        if self.test_fold is None:
            if sources:
                raise ValueError(f"{sources[0]} needs test_fold, the number of the fold to test on.")
            return self
        if self.lags:
            raise ValueError("Lags count rows, so no test fold can be cut out. Add the lags as columns.")
        if self.test_fold_column or self.test_fold_file:
            return self
        if self.ordered_by:
            raise ValueError(
                "Random test folds would let a model learn from later rows. Give test_fold_column."
            )
        if self.test_fold >= (count := self.test_folds or DEFAULT_TEST_FOLDS):
            raise ValueError(f"The {count} test folds are 0 to {count - 1}, not {self.test_fold}.")
        return self

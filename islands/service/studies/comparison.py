"""Comparing the methods of a study: the tables that a paper reports, as text and as files."""

from typing import NamedTuple

import numpy as np

from fuzzycore.decision.front import table_lines
from fuzzycore.errors import InputError
from islands.service.runs.csv_rows import Row, csv_text
from islands.service.runs.storage import Store
from islands.service.studies.diagram import diagram_files
from islands.service.studies.folder import StudyFolder
from islands.service.studies.ranking import SIGNIFICANCE, Ranking, friedman, vargha_delaney
from islands.service.studies.scores import Scores, read_scores

_MOST_METHODS = 100
_MOST_PRINTED_PROBLEMS, _MOST_PRINTED_PAIRS = 8, 30


class StudyComparison(NamedTuple):
    scores: Scores
    ranking: Ranking

    @property
    def ranks(self) -> list[Row]:
        """For each method, the best first, its mean rank and its mean score on each problem."""
        scores, means = self.scores, self.scores.means
        return [
            {"method": scores.methods[at], "mean_rank": float(self.ranking.mean_ranks[at])}
            | dict(zip(scores.problems, means[:, at].tolist(), strict=True))
            for at in self.ranking.order
        ]

    @property
    def test(self) -> Row:
        ranking = self.ranking
        sizes = {
            "measure": self.scores.measure,
            "methods": len(self.scores.methods),
            "problems": len(self.scores.problems),
        }
        return sizes | {
            name: getattr(ranking, name) for name in ("chi_squared", "p", "kendalls_w", "critical_difference")
        }

    @property
    def pairs(self) -> list[Row]:
        scores, means, ranks, rows = self.scores, self.scores.means, self.ranking.mean_ranks, []
        for (mine, theirs), p in self.ranking.pairs.items():
            differences = means[:, mine] - means[:, theirs]
            gains, losses = (
                -scores.sign * differences,
                [scores.sign * each for each in scores.problems.values()],
            )
            rows.append(
                {"method": scores.methods[mine], "against": scores.methods[theirs]}
                | {"rank_difference": float(ranks[theirs] - ranks[mine]), "holm_p": p}
                | {
                    "wins": int((gains > 0).sum()),
                    "ties": int((gains == 0).sum()),
                    "losses": int((gains < 0).sum()),
                }
                | {"median_difference": float(np.median(differences))}
                | {"a12": float(np.mean([vargha_delaney(each[:, mine], each[:, theirs]) for each in losses]))}
            )
        return rows

    def __str__(self) -> str:
        scores, ranking, pairs = self.scores, self.ranking, self.pairs
        ranks = [dict(list(row.items())[: 2 + _MOST_PRINTED_PROBLEMS]) for row in self.ranks]
        if len(pairs) > _MOST_PRINTED_PAIRS:
            pairs = pairs[: len(scores.methods) - 1]
        verdict = (
            "The methods differ"
            if ranking.p <= SIGNIFICANCE
            else "No difference between the methods is shown"
        )
        sections = [
            [
                f"Mean ranks and mean {scores.measure} ({'lower' if scores.sign > 0 else 'higher'} is better) "
                f"on {len(scores.problems)} problems",
                *table_lines(ranks),
            ],
            [
                f"Friedman's test: chi-squared {ranking.chi_squared:.4g}, p {ranking.p:.3g}, "
                f"Kendall's W {ranking.kendalls_w:.2f}. {verdict} at the {SIGNIFICANCE:.0%} level.",
                f"Mean ranks differ significantly if they are more than {ranking.critical_difference:.3g} apart.",
            ],
            [
                "Pairs, with Holm's correction (a12: the chance that a run beats one of the other method)",
                *table_lines(pairs),
            ],
            scores.notes,
        ]
        return "\n\n".join("\n".join(lines) for lines in sections if lines)

    def write(self, location: str) -> None:
        tables = {"ranks.csv": self.ranks, "friedman.csv": [self.test], "pairs.csv": self.pairs}
        files = {name: csv_text(rows).encode() for name, rows in tables.items()}
        Store(location).write(files | diagram_files(self.scores.methods, self.scores.measure, self.ranking))


def compare_study(folder: StudyFolder, measure: str | None = None) -> StudyComparison:
    scores = read_scores(folder, measure)
    if len(scores.methods) > _MOST_METHODS:
        raise InputError(
            f"The study has {len(scores.methods):,} methods, and up to {_MOST_METHODS} can be compared."
        )
    return StudyComparison(scores, friedman(scores.sign * scores.means))

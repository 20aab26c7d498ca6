"""The compiled kernel against its plain reference, and against the model that users get."""

import numpy as np
import pytest
import reference
from made_tables import coordinator_for

from fuzzycore.encoding.chunked_refinement import step_from, sums_over
from fuzzycore.encoding.layout import CATEGORIES, CONDITIONS, WEIGHT, split
from fuzzycore.encoding.peak_bounds import values_at
from fuzzycore.training.blocks import make_rows
from fuzzycore.training.losses.calling import compile_loss

LOSSES = {loss: {"loss": loss} for loss in ("poisson", "gamma", "huber")} | {"quantile": {"quantile": 0.8}}
TARGETS = ["ill", "grade", "days", *LOSSES]


def random_model(target, seed, **options):
    """A learner, and a repaired genome far from any optimum."""
    options |= LOSSES.get(target, {})
    task = coordinator_for("days" if target in LOSSES else target, max_conditions=12, **options).task
    learner, (lower, upper) = task.learner, task.bounds()
    rng = np.random.default_rng(seed)
    genome = rng.uniform(lower, upper)
    biases, rules, _ = split(learner.space, genome)
    biases[:], rules[:, WEIGHT] = rng.normal(size=len(biases)), rng.uniform(0.5, 3, len(rules))
    return learner, learner.variation(None).refined(genome, 1).genome


def parameter_genes(space, genome):
    """Where the kernel's parameters stand in the genome: biases, weights, then the peaks that are corners."""
    _, rules, partitions = split(space, genome)
    at_bias, at_rule, at_partition = split(space, np.arange(len(genome)))
    corners = set()
    for feature, code in rules[:, CONDITIONS:].reshape(-1, 2).astype(np.int64):
        if feature and not space.features[feature - 1, CATEGORIES]:
            first, last, terms = code // 8, code % 8, partitions[feature - 1, 0]
            used = [first - 1, first] * int(first > 0) + [last, last + 1] * int(last < terms - 1)
            corners |= {at_partition[feature - 1, 1 + term] for term in used}
    return [*at_bias, *at_rule[rules[:, CONDITIONS] > 0, WEIGHT], *sorted(corners)]


def some_rows(learner, count, weight):
    examples, features, loss = learner.examples.take(np.arange(count) % 60), learner.features, learner.loss
    targets = loss.targets(examples.truth)
    return make_rows(
        features.encode(examples.values), len(features.each), targets, weight, compile_loss(loss)
    )


@pytest.mark.parametrize("longest_rule", [3, 5])
@pytest.mark.parametrize("target", TARGETS)
def test_loss_and_gradient_match_the_reference(target, longest_rule):
    learner, genome = random_model(target, longest_rule, longest_rule=longest_rule)
    space, rng = learner.space, np.random.default_rng(1)
    # A row that lies exactly on a peak has no derivative, so the rows are moved a little.
    rows = some_rows(learner, 300, rng.uniform(0.5, 2, 300) * (np.arange(300) % 7 == 0))
    rows.values[:, space.features[:, CATEGORIES] == 0] += 1e-3
    totals, gradient, hessian = sums_over(space, genome, rows, learner.variation(None).workspace, 10.0)
    assert totals[0] == pytest.approx(reference.loss(learner, genome, rows), rel=1e-5)
    genes = parameter_genes(space, genome)
    # The kernel's derivatives are by a peak's value, and a gene is its rank.
    rates = np.ones(len(genome))
    for knots, ranks, own in zip(space.knots, split(space, genome)[2], split(space, rates)[2], strict=True):
        own[1:] = np.diff(values_at(knots, ranks[1:, None] + [-1e-6, 1e-6]))[:, 0] / 2e-6
    expected = reference.gradient(learner, genome, rows, genes) / rates[genes]
    assert gradient == pytest.approx(expected, rel=2e-3, abs=2e-3)
    assert np.linalg.eigvalsh(hessian).min() > -1e-3 * hessian.max()


@pytest.mark.parametrize("target", TARGETS)
def test_a_weight_of_two_equals_a_repeated_row(target):
    learner, genome = random_model(target, 0)
    workspace = learner.variation(None).workspace
    weighted = sums_over(
        learner.space, genome, some_rows(learner, 60, 1.0 + (np.arange(60) < 25)), workspace, 10.0
    )
    repeated = sums_over(learner.space, genome, some_rows(learner, 85, np.ones(85)), workspace, 10.0)
    assert weighted[0] == pytest.approx(repeated[0], rel=1e-5)
    assert weighted[1] == pytest.approx(repeated[1], rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("target", TARGETS)
def test_the_decoded_model_gives_the_kernels_scores_up_to_rounding(target):
    learner, genome = random_model(target, 2)
    model = learner.form.model(genome, 0.01)
    (fast,) = learner.scores(genome[None], np.arange(400))
    assert model.n_conditions > 6
    assert learner.examples.infer(model).scores == pytest.approx(fast, abs=0.02 * np.ptp(fast))


@pytest.mark.parametrize("target", TARGETS)
def test_refinement_lowers_the_cost_and_reports_it_truly(target):
    learner, genome = random_model(target, 3)
    variation = learner.variation(None)
    before, after = variation.refined(genome, 1), variation.refined(genome, 30)
    assert after.cost < before.cost - 50
    assert variation.refined(after.genome, 1).cost == pytest.approx(after.cost, abs=0.01)


def test_a_step_from_summed_shards_lowers_the_cost():
    learner, genome = random_model("days", 4)
    variation, space = learner.variation(None), learner.space
    rows = variation.rows
    shards = [
        rows._replace(
            values=rows.values[[at]],
            targets=rows.targets[[at]],
            weight=rows.weight[[at]],
            total=float(rows.weight[at].sum()),
        )
        for at in range(2)
    ]
    sums = map(
        np.add, *(sums_over(space, genome, shard, variation.workspace, shard.total) for shard in shards)
    )
    stepped = step_from(space, genome, rows, variation.workspace, *sums)
    assert variation.refined(stepped, 1).cost < variation.refined(genome, 1).cost - 50

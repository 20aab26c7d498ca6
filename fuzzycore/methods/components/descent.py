"""The gradient descent of the neuro-fuzzy methods.

It takes damped Gauss-Newton steps, where the papers take steps of a fixed size, and it keeps terms in order.
"""

from fuzzycore.methods.components.grid import check_size
from fuzzycore.methods.components.training_set import TrainingSet
from fuzzycore.model.model import Model
from fuzzycore.tasks.tuning.fitting import Sample, refine_model

# A gradient costs one inference for each parameter, so the descent takes fewer rules and rows than other steps.
MOST_RULES, _MOST_ROWS = 400, 2000


def refined(rows: TrainingSet, model: Model, passes: int, frozen: tuple[str, ...] = ()) -> Model:
    """The model after up to `passes` steps on its terms and conclusions, except for the parts that are `frozen`."""
    check_size(model.n_rules, MOST_RULES)
    sample = Sample(rows.values[:, rows.positions(model)], rows.truth[None], rows.weight)
    return refine_model(model, sample.take(slice(_MOST_ROWS)), frozen, passes=passes)

"""The numbers that steer the default search for a classifier or a regressor, in the order in which a fit meets them.

A number is here if another value would give a valid but different front. Those that only make the code work, such
as the layout of the genome or a guard against dividing by zero, stand beside that code. Compiled code takes these as
constants, and is compiled again when this file changes. docs/accuracy.md names the tables that chose them.

A *nat* is the unit of the search's cost, which is a negative log likelihood.
"""

# --- Where the peaks of terms may stand -------------------------------------------------------------------------------

# Peaks start evenly spaced between these quantiles, and stay within PEAK_REACH of the quantile that they started at.
OUTER_QUANTILES = (0.05, 0.95)
PEAK_REACH = 0.25
# Neighbouring peaks stay at least this share of their initial distance apart.
LEAST_PEAK_DISTANCE = 0.25
# No single value of a column, such as 0 in a count, weighs more than this share of all its other values.
MOST_TIED_SHARE = 1 / 3
# Up to this many outer values are codes, such as -9999, if the empty stretch before them is this many times the
# range of the other values, and this many times the usual step between those.
MOST_CODES, CODE_RANGES_AWAY, CODE_STEPS_AWAY = 4, 5, 50
# Such codes count as lying this share of the range beyond the other values, and as this share of the rows.
CODE_DISTANCE, CODE_SHARE = 0.05, 0.04

# --- The prior: what a model costs besides its loss, in nats ----------------------------------------------------------

# Each pair holds the usual value, and the value where class weights let a few rows decide. `encoding.layout.Prior`
# says what they mean. The usual ridge belongs to the loss.
PEAK_STIFFNESS = (8.0, 40.0)
CONDITION_PENALTY = (0.6, 0.1)
TWO_SIDES_PENALTY = (1.0, 3.0)
TERM_PENALTY = (0.25, 0.8)
CONJUNCTION_PENALTY = (1.0, 3.0)
RIDGE_FOR_FEW_ROWS = 1.0
# The second values hold in full once class weights take away this share of the effective number of rows.
FULL_SCARCITY = 0.7
CATEGORIES_PENALTY = 0.5
# A new rule for a number must fire on this many rows, or on this share of a small table. One outlier could
# otherwise pay for a rule of its own.
LEAST_SUPPORT, LEAST_SUPPORT_SHARE = 8.0, 1 / 40

# --- Losses that a pilot model adapts ---------------------------------------------------------------------------------

# The pilot is selected this many times, with this extra penalty for a condition. After each, the loss and the pilot's
# weights are fitted to each other this many times.
ADAPTING_SELECTIONS, ADAPTING_PENALTY, ADAPTING_ROUNDS = 2, 2.0, 3
# Huber's loss is linear beyond this many standard deviations of the errors, which keeps 95% efficiency on normal ones.
# That deviation is at least this share of the target's, and the pick counts no error as more than this many.
HUBER_THRESHOLD, LEAST_HUBER_ERROR, WINSORISED_ERRORS = 1.345, 0.02, 4.0

# --- The score test, which proposes conditions ------------------------------------------------------------------------

# On a wide table, this many promising features are always tried, and about as many others at random.
SHORTLIST = 100
# Random noise raises a candidate's gain by up to this share, so that good runners-up are proposed too.
GAIN_NOISE = 0.1
# A new variable's number of terms comes from a uniform draw to this power. Below 1, it favours more terms.
GRANULARITY_POWER = 0.7

# --- Mutation ---------------------------------------------------------------------------------------------------------

# The chance of each sequence of mutations, by their names in `encoding.mutation.Mutation`.
MUTATION_CHANCES = {
    ("EXTEND",): 0.25,
    ("SHRINK",): 0.15,
    ("SHRINK", "EXTEND"): 0.32,
    ("REPLACE",): 0.16,
    ("REPARTITION",): 0.06,
    ("CROSS",): 0.06,
}
# At the greatest mutation strength, a further sequence follows with this chance.
FURTHER_MUTATION_CHANCE = 0.6
# An extension is the best of this many proposals: in evolution, in forward selection, and for a rule of full length.
PROPOSALS, SELECTION_PROPOSALS, LONG_RULE_PROPOSALS = 5, 14, 3
# A proposal lengthens a rule with this chance. Otherwise it adds a rule.
LENGTHEN_CHANCE = 0.25
# A new rule starts from another's conditions with the first chance, and then speaks for another class with the second.
BRANCH_CHANCE, OTHER_CLASS_CHANCE = 0.2, 0.3
# A rule from scratch gets each further condition with this chance.
FURTHER_CONDITION_CHANCE = 0.12
# Shrinking removes a whole rule with this chance, and otherwise one of its conditions.
REMOVE_RULE_CHANCE = 0.3
# Crossover adds the mate's rule with this chance, and otherwise puts it in place of another.
ADD_MATES_RULE_CHANCE = 0.7
# Refinement starts from this share of the weight: for a new rule, and for a rule from the mate.
NEW_WEIGHT_SHARE, MATES_WEIGHT_SHARE = 0.7, 0.3
# In the search for a rare pattern, a row counts half if p (1 - p) of its probability p is this large.
SURE_VARIANCE = 0.01

# --- Refinement of weights and peaks ----------------------------------------------------------------------------------

# The most passes over the rows: for a child, between its mutations, and for the first model of a forward selection.
PASSES, PASSES_BETWEEN_MUTATIONS, FIRST_PASSES = 8, 2, 20
# The most passes for a migrant or a final model: on a table's first sample, and on a larger one.
FINAL_PASSES, LARGE_TABLE_PASSES = 10, 3
# The Hessian is estimated anew after this many passes, from this many rows plus this many for each parameter.
HESSIAN_EVERY, HESSIAN_ROWS, HESSIAN_ROWS_PER_PARAMETER = 8, 96, 6
# The longest step of a weight, and that of a peak as a share of its interval.
WEIGHT_STEP, PEAK_STEP = 4.0, 0.5
# Refinement ends when the gain expected, times the passes allowed, is below this many nats plus this for each row.
TOLERANCE, TOLERANCE_PER_ROW = 0.3, 3e-4
# A child is given up if this many times its expected gain would leave it more than this many nats behind the front.
OPTIMISM, FRONT_SLACK = 2.0, 0.5

# --- Forward selection and evolution ----------------------------------------------------------------------------------

# A step of forward selection succeeds if each new condition cuts the error by this share.
LEAST_STEP_GAIN = 0.0006
# Selection ends after this many failures in a row, plus one for every so many conditions.
SELECTION_FAILURES, CONDITIONS_PER_FAILURE = 4, 6
# A step extends a model once, and once more for every so many conditions that it has.
CONDITIONS_PER_EXTENSION = 20
# A child is the best of this many tries. On more rows than this, tries and children are cut to keep the time.
TRIES, ROWS_AT_FULL_EFFORT = 3, 16_000
# A generation has this many children for each member of the population.
CHILDREN_PER_MEMBER = 0.4
# The generations in an epoch: with cross-validation or samples, and without.
GENERATIONS, HOLD_OUT_GENERATIONS = 2, 4

# --- The consensus ----------------------------------------------------------------------------------------------------

# A table with at least this many rows, and at most this many rows times scores, gets a consensus. On larger ones a
# model is limited by its size, and not by the accidents of its rows.
CONSENSUS_LEAST_ROWS, CONSENSUS_MOST_SCORES = 40, 120_000
# There is none once class weights take away this share of the effective number of rows. The few rows that then decide
# are too few to resample, and the prior for that case does better.
CONSENSUS_MOST_SCARCITY = 0.5
# A resample leaves out this share of the folds, and has at most this share of all rows.
FOLDS_LEFT_OUT, RESAMPLE_SHARE = 0.4, 0.6
# Its forward selection is a quick one, with this many proposals and passes for a step. A proposal tries each unused
# feature with this chance, so that the resamples' models differ more, as a random forest's trees do.
RESAMPLE_PROPOSALS, RESAMPLE_PASSES, RESAMPLE_FEATURE_CHANCE = 4, 4, 0.5
# Of each resample's forward selection, the best step is kept under each of these extra penalties for a condition.
EXTRA_PENALTIES = (0.0, 1.0, 2.0, 4.0)
# The held-out rows choose how to mix those steps, and a factor on the mixture's strength. A large factor serves where
# only a few resamples have found a pattern.
PENALTY_MIXTURES = ((1, 0, 0, 0), (1, 1, 0, 0), (1, 1, 1, 0), (0, 1, 1, 1), (0, 0, 1, 1))
CONSENSUS_SCALES = (1.0, 0.93, 0.85, 0.7, 0.4, 1.07, 1.25, 1.7, 3.0)
# The consensus has this share of a target, times 1 minus this power of the share of the loss that it explains.
MOST_CONSENSUS_SHARE, EXPLAINED_POWER = 0.9, 3
# Soft targets are less noisy, so the prior weakens with the outcomes' share of them, down to this factor.
LEAST_PRIOR_FACTOR = 0.25

# --- Large tables -----------------------------------------------------------------------------------------------------

# A search on more rows than this starts on a sample. Each sample is this many times the one before.
LEAST_ROWS_TO_SAMPLE, SAMPLE_GROWTH = 20_000, 4
# A sample has this many rows of each class, or all that there are.
SAMPLE_ROWS_OF_A_CLASS = 100
# On a grown sample, a generation repeats forward selection and pruning with this chance. A pruning may cost this many
# nats, and pruning ends after this many failures.
RESELECTION_CHANCE, PRUNING_SLACK, PRUNING_FAILURES = 0.15, 5, 3
# From a table in chunks, a pilot model of this size on this many rows decides which rows the search gets.
PILOT_CONDITIONS, PILOT_ROWS = 40, 8_000
# The search gets about this many rows or this many cells, with up to this many rows kept for each class.
DRAWN_ROWS, DRAWN_CELLS, DRAWN_ROWS_OF_A_CLASS = 130_000, 1 << 25, 2_000
# Every row counts as at least this share of the pilot's mean residual, which bounds the sampling weights.
LEAST_RESIDUAL_SHARE = 0.3

# --- The final front --------------------------------------------------------------------------------------------------

# Each model is at least this many times the size of the one before: usually, and for a table in chunks.
SIZE_STEP, LARGE_TABLE_SIZE_STEP = 1.05, 1.2
# The prior on the share of its strength that a classifier keeps is normal around 1, with this precision.
STRENGTH_PRECISION, LEAST_STRENGTH = 10.0, 0.1
# The pick multiplies a model's error by (1 + conditions / SIZE_UNIT) ** SIZE_POWER. Beyond this many held-out
# rows, the power falls with their square root. A model with any rules is also charged this many nats.
SIZE_UNIT, SIZE_POWER, MANY_HELD_OUT_ROWS, FIRST_RULE_NATS = 15, 0.04, 10_000, 2.5
# This is added to a classifier's error, since halving an error that is next to nothing is worth few conditions.
NEGLIGIBLE_ERROR = 0.02
# A survival model stores its baseline in at most about this many straight pieces.
BASELINE_STEPS = 16
# Peaks are rounded to this share of their distance, and a vote to this step.
PEAK_ROUNDING, VOTE_ROUNDING = 0.05, 0.01

# --- Prediction intervals ---------------------------------------------------------------------------------------------

# The sizes of errors are modelled on at most this many held-out rows, and with five knots from this many on.
ROWS_FOR_ERROR_SIZES, ROWS_FOR_FIVE_KNOTS = 4000, 300
# The precision of the normal prior on the log of a size's change, from knot to knot or by a condition.
SIZE_PRECISION = 6.0
# An error counts as at most this many times its expected size.
LARGEST_ERROR_RATIO = 6.0
# Up to this many conditions change the size. Each needs a chi-squared statistic this far above chance, and a
# category needs this many rows.
SPREAD_RULES, SPREAD_EVIDENCE, LEAST_SPREAD_ROWS = 3, 5.0, 30
# The share of the misses that falls below the interval is one of these. Of equals, the first is taken.
LOWER_TAIL_SHARES = (0.5, 0.35, 0.65, 0.2, 0.8, 0.05)

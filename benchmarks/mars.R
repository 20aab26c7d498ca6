# MARS, by the package earth. Arguments: training rows, test rows, the task, and the file to write predictions to.
# All inputs are numbers and the target is last. It prints the CPU seconds of the fit and the model's conditions.
suppressMessages(library(earth))
arguments <- commandArgs(trailingOnly = TRUE)
train <- read.csv(arguments[1])
inputs <- seq_len(ncol(train) - 1)
for_classes <- arguments[3] != "regression"
target <- if (for_classes) factor(train[[ncol(train)]]) else train[[ncol(train)]]
link <- if (for_classes) list(family = binomial) else NULL
seconds <- system.time(fit <- suppressWarnings(earth(train[inputs], target, degree = 2, glm = link)))
write.csv(predict(fit, read.csv(arguments[2]), type = "response"), arguments[4], row.names = FALSE)
cat(sum(seconds[1:2]), sum(fit$dirs[fit$selected.terms, ] != 0))

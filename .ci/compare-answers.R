# Rscript .ci/compare-answers.R NATIVE OTHER
# Fails unless two outputs of the driver agree to the digits that each example asks for.
answers <- lapply(commandArgs(TRUE), read.delim, header = FALSE, col.names = c("name", "digits", "value"))
native <- answers[[1]]
stopifnot(nrow(native) > 0, identical(native$name, answers[[2]]$name))

largest <- function(values) tapply(abs(values), native$name, max)
agreed <- -log10(largest(native$value - answers[[2]]$value) / largest(native$value))
needed <- largest(native$digits)
print(data.frame(agreed = round(pmin(agreed, 16), 1), needed))
stopifnot(agreed >= needed)

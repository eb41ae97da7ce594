# Rscript tools/demo.R
# Installs what is missing, cross-validates a ridge regression on R's longley data, prints the
# result and writes its plot to ridgecv-demo.png.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
script <- gsub("~+~", " ", c(script, "tools/demo.R")[1], fixed = TRUE)
root <- dirname(dirname(normalizePath(script)))
source(file.path(root, "tools", "install.R"))
install_ridgecv(root)
library(ridgecv)

set.seed(1)
cv <- ridge_cv(Employed ~ ., datasets::longley)
print(cv)

png("ridgecv-demo.png", width = 1600, height = 700, res = 130)
par(mfrow = c(1, 2))
plot(cv)
plot(cv$fit)
invisible(dev.off())
cat("\nWrote ", normalizePath("ridgecv-demo.png"), "\n", sep = "")

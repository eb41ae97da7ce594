# Values as words, for messages, printouts and labels.

# A short description of any value, for a message.
describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(x) == 1 && !is.object(x)) {
    if (is.character(x)) encodeString(x, quote = "\"") else format(x)
  } else if (is.atomic(x) && !is.object(x)) {
    shape <- if (is.null(dim(x))) "vector" else if (is.matrix(x)) "matrix" else "array"
    paste("a", mode(x), shape, "of length", length(x))
  } else {
    paste0("a <", class(x)[1], "> object")
  }
}

count_of <- function(n, noun) {
  paste(big_number(n), if (n == 1) noun else paste0(noun, "s"))
}

short_number <- function(x, digits = 3) vapply(signif(x, digits), format, "", digits = digits)

big_number <- function(n) format(n, big.mark = ",", scientific = FALSE)

# Cuts from the middle, since a term's start names its variable and its end the level.
shorten <- function(text, width) {
  long <- nchar(text) > width
  half <- (width - 3) %/% 2
  end <- substring(text[long], nchar(text[long]) - half + 1)
  replace(text, long, paste0(substring(text[long], 1, half), "...", end))
}

capitalised <- function(text) paste0(toupper(substring(text, 1, 1)), substring(text, 2))

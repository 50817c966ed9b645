# Writes r_reference.csv: what R and broom give for the models in test_against_r.py.
# Run from the repository's root: Rscript tests/tables/make_r_reference.R
library(broom)

movies <- read.csv("slrhelpers/datasets/movie_scores.csv")
penguins <- read.csv("slrhelpers/datasets/penguins.csv")
# The last row is alone in its group, so it has leverage 1. `stamp` is large and barely varies.
small <- data.frame(
  y = c(3, 5, 4, 9, 11, 8, 20),
  group = c("a", "a", "a", "b", "b", "b", "c"),
  stamp = 1.7e9 + 3600 * c(0, 1, 2, 4, 5, 7, 9)
)

cases <- list(
  movies = list(audience ~ critics, movies),
  penguins = list(body_mass_g ~ flipper_length_mm, penguins),
  island = list(body_mass_g ~ island, penguins),
  no_intercept = list(audience ~ 0 + critics, movies),
  group_means = list(body_mass_g ~ 0 + island, penguins),
  logs = list(log(body_mass_g) ~ log(flipper_length_mm), penguins),
  quadratic = list(audience ~ critics + I(critics^2), movies),
  several = list(body_mass_g ~ sex + flipper_length_mm + bill_depth_mm, penguins),
  intercept_only = list(audience ~ 1, movies),
  leverage_one = list(y ~ group, small),
  timestamps = list(y ~ stamp, small)
)

long <- function(case, table, values) {
  names(values) <- gsub(".", "_", sub("^[.]", "", names(values)), fixed = TRUE)
  names(values) <- sub("logLik", "log_lik", names(values))
  joined <- sapply(values, function(column) paste(sprintf("%.13g", as.numeric(column)), collapse = " "))
  data.frame(case, table, column = tolower(names(values)), values = gsub("NA", "NaN", joined))
}

tables <- lapply(names(cases), function(case) {
  model <- lm(cases[[case]][[1]], cases[[case]][[2]])
  rows <- head(augment(model), 7)
  rows$.resid <- head(resid(model), 7)
  new <- head(cases[[case]][[2]], 3)
  confidence <- predict(model, new, interval = "confidence", level = 0.9)
  prediction <- predict(model, new, interval = "prediction", level = 0.9)
  rbind(
    long(case, "tidy", tidy(model, conf.int = TRUE)[-1]),
    long(case, "glance", glance(model)),
    long(case, "augment", rows[c(".fitted", ".resid", ".hat", ".sigma", ".cooksd", ".std.resid")]),
    long(case, "predict", list(
      fitted = confidence[, 1], conf_low = confidence[, 2], conf_high = confidence[, 3],
      pred_low = prediction[, 2], pred_high = prediction[, 3]
    ))
  )
})
write.csv(do.call(rbind, tables), "tests/tables/r_reference.csv", row.names = FALSE, quote = FALSE)

# Writes r_answers.csv: what base R answers to the questions in test_r_answers.py.
# Run from the repository's root: Rscript tests/checks/make_r_answers.R
data <- list(
  penguins = read.csv("slrhelpers/datasets/penguins.csv"),
  movie_scores = read.csv("slrhelpers/datasets/movie_scores.csv")
)

# `formula` is in the checks' syntax, `where` selects the rows, `at` is a value of the predictor,
# and `invert` converts the response to its original units.
make_case <- function(formula, r_formula, name, where, at, invert = identity) {
  rows <- data[[name]]
  if (where != "") rows <- subset(rows, eval(parse(text = where)))
  model <- lm(r_formula, rows)
  row <- coef(summary(model))[2, ]
  df <- model$df.residual
  new_data <- setNames(data.frame(at), all.vars(r_formula)[2])
  prediction_interval <- predict(model, new_data, interval = "prediction", level = 0.9)
  confidence_interval <- predict(model, new_data, interval = "confidence")
  t_of_one <- (row[[1]] - 1) / row[[2]]
  answers <- list(
    slope = row[[1]], intercept = coef(model)[[1]], sigma = sigma(model),
    r_squared = summary(model)$r.squared, standard_error = row[[2]], t = row[[3]], p = row[[4]],
    t_of_one = t_of_one, p_less = pt(row[[3]], df), p_above_one = pt(-t_of_one, df),
    slope_95 = confint(model)[2, ], slope_80 = confint(model, level = 0.8)[2, ],
    prediction = prediction_interval[1], in_units = invert(prediction_interval[1]),
    for_mean = confidence_interval[2:3],
    for_one_in_units = sort(invert(prediction_interval[2:3]))
  )
  values <- vapply(answers, function(v) paste(format(v, digits = 15), collapse = " "), "")
  data.frame(formula, data = name, where, at, question = names(answers), values)
}

flipper <- mean(data$penguins$flipper_length_mm, na.rm = TRUE)
write.csv(rbind(
  make_case("audience ~ critics", audience ~ critics, "movie_scores", "", 50),
  make_case("imdb ~ I(critics / 1000)", imdb ~ I(critics / 1000), "movie_scores",
            "critics < 25", 20),
  make_case("sqrt(audience) ~ log2(critics)", sqrt(audience) ~ log2(critics), "movie_scores",
            "", 9, function(v) v^2),
  make_case("I(100 / imdb) ~ critics", I(100 / imdb) ~ critics, "movie_scores", "", 70,
            function(v) 100 / v),
  make_case("log(body_mass_g) ~ np.log(flipper_length_mm)",
            log(body_mass_g) ~ log(flipper_length_mm),
            "penguins", "", 210, exp),
  make_case("np.log10(body_mass_g) ~ center(flipper_length_mm)",
            log10(body_mass_g) ~ I(flipper_length_mm - flipper), "penguins", "", 190,
            function(v) 10^v),
  make_case("bill_length_mm ~ year", bill_length_mm ~ year, "penguins",
            "species == 'Chinstrap'", 2010)
), "tests/checks/r_answers.csv", row.names = FALSE)

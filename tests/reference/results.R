# Writes results.json for the models in cases.py, which runs this script.
suppressMessages({library(sandwich); library(lmtest); library(car); library(jsonlite)})
args <- commandArgs(trailingOnly = TRUE)
load_data <- function(name) read.csv(file.path(args[1], paste0(name, ".csv")), na.strings = "")
SHOWN <- 1:12  # rows of per-row results to keep

one_case <- function(case) {
  d <- load_data(case$data)
  d$w <- if (is.null(case$weights)) 1 else d[[case$weights]]
  formula <- as.formula(case$formula)
  m <- if (is.null(case$weights)) lm(formula, d) else lm(formula, d, weights = w)
  s <- summary(m)
  used <- as.integer(rownames(model.frame(m)))
  by_row <- function(values) values[match(SHOWN, used)]
  interval <- function(kind) {
    p <- predict(m, d[SHOWN, ], interval = kind, se.fit = TRUE, level = 0.9, weights = d$w[SHOWN])
    se <- if (kind == "prediction") sqrt(p$se.fit^2 + s$sigma^2 / d$w[SHOWN]) else p$se.fit
    cbind(if (startsWith(case$formula, "log(")) exp(p$fit) else p$fit, se)
  }
  e <- weighted.residuals(m)
  f <- s$fstatistic
  list(
    table = cbind(coef(s), confint(m)),
    model = list(
      n = nobs(m), dropped = nrow(d) - nobs(m), df = df.residual(m), df_model = f[[2]], r2 = s$r.squared,
      adj_r2 = s$adj.r.squared, see = s$sigma, ss_residual = deviance(m),
      ss_regression = sum(head(anova(m)[["Sum Sq"]], -1)), f = f[[1]],
      f_p = pf(f[[1]], f[[2]], f[[3]], lower.tail = FALSE), loglik = as.numeric(logLik(m)), aic = AIC(m),
      bic = BIC(m), durbin_watson = sum(diff(e)^2) / sum(e^2)
    ),
    residuals = sapply(list(fitted(m), resid(m), rstudent(m), hatvalues(m), cooks.distance(m)), by_row),
    mean = interval("confidence"),
    prediction = interval("prediction")
  )
}

results <- lapply(read_json(file.path(args[1], "cases.json")), one_case)
text <- toJSON(results, digits = I(13), auto_unbox = TRUE, na = "null", pretty = TRUE)
writeLines(gsub("null", '"#N/A"', text), args[2])

# Build with pkgdown::build_site(). There is no `url`, because the site is not hosted.
destination: _site

# The Bootstrap 5 template downloads scripts as it builds, and so cannot build offline.
template:
  bootstrap: 3

# The sidebar and the release dates would both ask CRAN about the package.
home:
  sidebar: false
news:
  cran_dates: false

articles:
  - title: Guides
    navbar: ~
    contents:
      - ridgecv
      - table-to-report
      - least-squares-to-ridge
      - constraints-and-kernels
      - validation
      - classes-and-counts
      - large-data
      - other-packages
      - accuracy
      - performance

reference:
  - title: Fit and choose the penalty
    contents:
      - ridgecv-package
      - ridge_cv
      - ridgecv-results
      - ridgecv-search
      - ridge_fit
  - title: Shape the model
    contents:
      - ridgecv-columns
      - ridgecv-families
      - ridgecv-penalty
      - ridgecv-bounds
      - ridgecv-groups
      - ridgecv-reml
  - title: Validate
    contents:
      - folds
      - ridgecv-losses
      - ridge_assess
  - title: Large data
    contents:
      - ridgecv-tables
      - ridge_moments
      - ridgecv-limits
  - title: Use a model
    contents:
      - predict.ridgecv_fit
      - summary.ridgecv_fit
      - uncertainty
      - model-methods
      - model-frame
      - ridge_slim
      - ridgecv-objects
  - title: Plot and diagnose
    contents:
      - plot.ridgecv_fit
      - autoplot.ridgecv
      - ridge_diagnose
  - title: Polynomials and kernels
    contents:
      - poly_features
      - kernels
      - kernel_matrix
  - title: Other packages
    contents:
      - convert_lambda
      - tidiers
      - ridge_parsnip
      - ridge_caret

# The kernel for Mauna Loa's CO2 in Rasmussen and Williams, section 5.4.3, with x in years. The noise is 0.19.
sum:
  - rbf: {variance: 4356, lengthscale: 67}
  - product:
      - rbf: {variance: 5.76, lengthscale: 90}
      - periodic: {lengthscale: 1.3, period: 1, fixed: [variance, period]}
  - rational_quadratic: {variance: 0.4356, lengthscale: 1.2, alpha: 0.78}
  - rbf: {variance: 0.0324, lengthscale: 0.134}

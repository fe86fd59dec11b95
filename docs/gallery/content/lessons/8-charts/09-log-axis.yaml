title: A logarithmic axis
summary: Predictive values against prevalence, with one point marked.
format: percent(0)
values: {prevalence: 1%}
measures:
  screen: {rates: {prevalence: prevalence, sensitivity: 90%, specificity: 91%}}
tables:
  by_prevalence:
    for: {prevalence: {from: 0.1%, to: 50%, step: 0.1%}}
    columns: {ppv: screen.ppv, npv: {formula: screen.npv, title: NPV}}
body:
  - file: 09-log-axis.yaml  # shows this listing
  - chart:
      of: by_prevalence
      x_axis: {scale: log}
      y_axis: {title: Predictive value}
      annotations: {x: prevalence, y: screen.ppv, label: "PPV {{ screen.ppv }}"}
      id: picture

title: slider
summary: A slider on any value. Here the cost of a false negative moves the selected threshold, its confusion matrix, an annotation and a sentence.
data:
  mail:
    actual: [1, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0]
    scores: [16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1]
values: {miss_cost: 3}
metrics: {loss: fp + miss_cost * fn}
rules:
  best: {data: mail, choose: lowest loss}
tables:
  by_cost:
    for: {miss_cost: {from: 0.5, to: 10, step: 0.25}}
    columns: {threshold: best.threshold}
body:
  - file: 4-slider.yaml  # shows this listing
  - slider:
      vary: miss_cost
      try: {from: 1, to: 10, step: 0.5}
      label: Cost of a miss
      body:
        - panels:
            - grid: best
            - chart:
                of: by_cost
                type: step
                y: threshold
                x_axis: {title: Cost of a miss}
                annotations: [{x: miss_cost, y: best.threshold, label: The rule's choice}]
        - The best threshold is {{ best.threshold }}, for a loss of {{ best.loss }}.

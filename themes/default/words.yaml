# Every word that the build shows to readers. A theme's words.yaml overrides any of them, key by key.
# A phrase may use, in any order, the {placeholders} that it has here.
# A dotted placeholder, such as {metric.recall.name}, is the phrase with that key. {Term.score} is {term.score}, capitalised.

# Terms that many phrases share. Any phrase may use them.
term:
  actual: actual
  actually: actually
  flagged: flagged
  output: output
  score: score
  scores: scores
  threshold: threshold
  thresholds: thresholds

# Whole numbers are grouped from five digits. An empty `group` turns that off.
separator: {group: ",", decimal: "."}
undefined: undefined
undefined_for: "for {subject}, {reason}"
percent: "{number}%"
interval: "{low} to {high}"
stamp: not a clean test result
list:
  between: ", "
  last: "{first} and {last}"
class:
  positive: positive
  negative: negative
  not: not {positive}
  none: none
confidence:
  title: Confidence
  right: right
  wrong: wrong
numbers: [zero, one, two, three, four, five, six, seven, eight, nine,
  ten, eleven, twelve, thirteen, fourteen, fifteen, sixteen, seventeen, eighteen, nineteen,
  twenty, twenty-one, twenty-two, twenty-three, twenty-four, twenty-five, twenty-six, twenty-seven, twenty-eight, twenty-nine,
  thirty, thirty-one, thirty-two, thirty-three, thirty-four, thirty-five, thirty-six, thirty-seven, thirty-eight, thirty-nine,
  forty, forty-one, forty-two, forty-three, forty-four, forty-five, forty-six, forty-seven, forty-eight, forty-nine,
  fifty, fifty-one, fifty-two, fifty-three, fifty-four, fifty-five, fifty-six, fifty-seven, fifty-eight, fifty-nine,
  sixty, sixty-one, sixty-two, sixty-three, sixty-four, sixty-five, sixty-six, sixty-seven, sixty-eight, sixty-nine,
  seventy, seventy-one, seventy-two, seventy-three, seventy-four, seventy-five, seventy-six, seventy-seven, seventy-eight, seventy-nine,
  eighty, eighty-one, eighty-two, eighty-three, eighty-four, eighty-five, eighty-six, eighty-seven, eighty-eight, eighty-nine,
  ninety, ninety-one, ninety-two, ninety-three, ninety-four, ninety-five, ninety-six, ninety-seven, ninety-eight, ninety-nine,
  one hundred]

cell:
  tp: True positive
  fn: False negative
  fp: False positive
  tn: True negative

# A label heads a column or stands in a formula. A name stands in a sentence.
# Any meaning may use {positive} and {negative}.
metric:
  threshold: {label: "{Term.threshold}", name: "{term.threshold}"}
  fp_cost: {label: cost per FP, name: cost per false positive}
  fn_cost: {label: cost per FN, name: cost per false negative}
  tp:
    label: TP
    name: number of true positives
    meaning: "{Term.actually} {positive}, and rightly {term.flagged} rather than passed as {negative}."
  fn:
    label: FN
    name: number of false negatives
    meaning: "{Term.actually} {positive}, but passed as {negative}: a miss."
  fp:
    label: FP
    name: number of false positives
    meaning: "{Term.actually} {negative}, but {term.flagged} as {positive}: a false alarm."
  tn:
    label: TN
    name: number of true negatives
    meaning: "{Term.actually} {negative}, and rightly not {term.flagged} as {positive}."
  total:
    label: Total
    name: number of rows
    meaning: All rows, {positive} and {negative}.
  positives:
    label: Positives
    name: number of positives
    meaning: The rows that are {term.actually} {positive}.
  negatives:
    label: Negatives
    name: number of negatives
    meaning: The rows that are {term.actually} {negative}.
  flagged:
    label: "{Term.flagged}"
    name: number {term.flagged}
    meaning: The rows {term.flagged} as {positive}, rightly or wrongly.
  prevalence:
    label: Prevalence
    name: prevalence
    meaning: Of all rows, the share that are {term.actually} {positive}.
  accuracy:
    label: Accuracy
    name: accuracy
    meaning: Of all rows, the share whose {term.output} is right.
  precision:
    label: Precision
    name: precision
    meaning: Of the {term.flagged} rows, the share that are {term.actually} {positive}.
  recall:
    label: Recall
    name: recall
    meaning: Of the rows that are {term.actually} {positive}, the share that are {term.flagged}.
  specificity:
    label: Specificity
    name: specificity
    meaning: Of the rows that are {term.actually} {negative}, the share that are not {term.flagged}.
  fpr:
    label: False positive rate
    name: false positive rate
    meaning: Of the rows that are {term.actually} {negative}, the share that are {term.flagged}.
  fnr:
    label: False negative rate
    name: false negative rate
    meaning: Of the rows that are {term.actually} {positive}, the share that are not {term.flagged}.
  npv:
    label: Negative predictive value
    name: negative predictive value
    meaning: Of the rows that are not {term.flagged}, the share that are {term.actually} {negative}.
  f1:
    label: F1
    name: F1
    meaning: One number for {metric.precision.name} and {metric.recall.name}, in which a miss and a false alarm weigh the same.
  f2:
    label: F2
    name: F2
    meaning: One number for {metric.precision.name} and {metric.recall.name}, in which a miss weighs as much as four false alarms.
  balanced_accuracy:
    label: Balanced accuracy
    name: balanced accuracy
    meaning: The mean of {metric.recall.name} and {metric.specificity.name}, so that each class counts the same.
  youden:
    label: Youden’s J
    name: Youden’s J
    meaning: How far {metric.recall.name} stands above the {metric.fpr.name}.
  mcc:
    label: MCC
    name: Matthews correlation
    meaning: The Matthews correlation between {term.output} and {term.actual} class, from −1 to 1.
  error_rate:
    label: Error rate
    name: error rate
    meaning: Of all rows, the share whose {term.output} is wrong.
  flagged_rate:
    label: "{Term.flagged} rate"
    name: "{term.flagged} rate"
    meaning: Of all rows, the share that are {term.flagged}.
  fdr:
    label: False discovery rate
    name: false discovery rate
    meaning: Of the {term.flagged} rows, the share that are {term.actually} {negative}.
  jaccard:
    label: Jaccard index
    name: Jaccard index
    meaning: Of the rows that are {term.flagged} or {term.actually} {positive}, the share that are both.
  kappa:
    label: Kappa
    name: kappa
    meaning: Cohen’s kappa. How far {metric.accuracy.name} has gone from what chance agreement would give, towards 1.
  lift:
    label: Lift
    name: lift
    meaning: "{metric.precision.label} as a multiple of {metric.prevalence.name}. Flagging at random would give about 1."
  lr_positive:
    label: LR+
    name: positive likelihood ratio
    meaning: What a flag multiplies the odds of {positive} by.
  lr_negative:
    label: LR−
    name: negative likelihood ratio
    meaning: What the lack of a flag multiplies the odds of {positive} by.
  odds_ratio:
    label: Odds ratio
    name: odds ratio
    meaning: The odds of a flag for rows that are {term.actually} {positive}, over those odds for rows that are {negative}.
  sensitivity:
    label: Sensitivity
    name: sensitivity
    meaning: Of the rows that are {term.actually} {positive}, the share that are {term.flagged}.
  tpr:
    label: TPR
    name: TPR
    meaning: Of the rows that are {term.actually} {positive}, the share that are {term.flagged}.
  ppv:
    label: PPV
    name: PPV
    meaning: Of the {term.flagged} rows, the share that are {term.actually} {positive}.
  tnr:
    label: TNR
    name: TNR
    meaning: Of the rows that are {term.actually} {negative}, the share that are not {term.flagged}.
  linear_kappa: {label: Linear kappa}
  quadratic_kappa: {label: Quadratic kappa}
  coverage: {label: Coverage}
  pairwise_auc: {label: Pairwise AUC}
  auc: {label: AUC}
  average_precision: {label: Average precision, name: average precision}
  pairs: {label: Pairs}
  pairs_won: {label: Pairs won}
  pairs_tied: {label: Pairs tied}
  mean_score: {label: "Mean {term.score}"}
  brier: {label: Brier score}
  log_loss: {label: Log loss}
  calibration_error: {label: Calibration error}
  cost:
    label: Cost
    name: cost
    meaning: What all the false alarms and misses cost together.

# What a metric divides by, and why that can be nothing.
interval_method:
  note: "95% interval by {method}."
  note_for: "{names}: 95% interval by {method}."
  averages: Averages
  wilson: Wilson’s method
  log: the log method
  delong: DeLong’s method
  bootstrap: the percentile bootstrap, from {count} resamples
  rough: With only {count} rows, a bootstrap interval is rough, and often too narrow.
  undefined: "There is no bootstrap interval, because {reason}."
  undefined_for: "{names}: there is no bootstrap interval, because {reason}."

divisor:
  resample: {empty: this resample lacks the rows that it needs}
  resamples: {empty: "the value is undefined in {count} of {total} resamples"}
  resample_variation: {empty: nearly every resample gives the same value}
  total: {name: all the rows, empty: there are no rows to divide by}
  flagged: {name: "the {term.flagged} rows", empty: "nothing is {term.flagged}, so there is nothing to divide by"}
  unflagged: {name: "the rows that are not {term.flagged}", empty: "every row is {term.flagged}, so there is nothing to divide by"}
  positives: {name: "the {term.actual} positives", empty: "there are no {term.actual} positives to divide by"}
  negatives: {name: "the {term.actual} negatives", empty: "there are no {term.actual} negatives to divide by"}
  positive_or_flagged:
    name: the {term.flagged} rows and the {term.actual} positives together
    empty: no row is positive or {term.flagged}, so there is nothing to divide by
  margins: {empty: "a whole row or column of the grid is empty, so there is nothing to divide by"}
  pairs: {empty: "there is only one class, so there are no pairs to compare"}
  agreement: {empty: "every row has the same class and {term.output}, so chance alone explains the agreement"}
  abstention: {empty: "an abstention has no place in the order of the classes"}
  false_positives: {empty: "there are no false positives, so there is nothing to divide by"}
  true_negatives: {empty: "there are no true negatives, so there is nothing to divide by"}
  errors: {empty: "one kind of error never occurs, so there is nothing to divide by"}
  one_class: {empty: "every row has the same class, or the same {term.output}, so there is nothing to divide by"}
  certain_and_wrong: {empty: "a {term.score} was certain and wrong, and the loss for that has no bound"}
  zero: {empty: the formula divides by zero}
  negative_root: {empty: a negative number has no square root}
  negative_base: {empty: a negative number has no fractional power}
  probit: {empty: only a proportion strictly between 0 and 1 has a probit}
  logarithm: {empty: only a number above zero has a logarithm}
  spread: {empty: a spread needs at least two values}
  class_spread: {empty: a spread needs at least two rows of each class}
  variation: {empty: these rows show no variation from which to judge the uncertainty}
  empty_cell: {empty: "a cell of the grid is empty, so the ratio has no logarithm"}
  threshold: {empty: "these counts have no {term.threshold}"}
  infeasible: {empty: "no {term.threshold} meets the rule"}
  quantile: {empty: a quantile needs a proportion from 0 to 1}
  element: {empty: the formula has no finite value for some row}
  costs: {empty: no costs are given}

comparison:
  at_least: at least {bound}
  above: above {bound}
  at_most: at most {bound}
  below: below {bound}
  exactly: exactly {bound}
rule:
  title: The rule
  requirement: the {metric} is {bound}
  highest: the highest {metric}
  lowest: the lowest {metric}
  choose: choose {choice}
  keep_then_choose: keep the {term.thresholds} where {requirements}, then choose {choice}
  tie_break: "{rule}, breaking ties by {choices}"
  then: ", then "
  many_tried: "{count} {term.thresholds} from {low} to {high}"
  max: max
  min: min
  arg: arg
  outcome: "Candidates: {tried}. Meeting the requirements: {qualified}."
  chosen: "Chosen {term.threshold}: {threshold}."
  nothing: Nothing qualifies, so no {term.threshold} is chosen.
  best_reached: The best {metric} reached is {value}, at {term.threshold} {threshold}.
  never_together: No one {term.threshold} meets all the requirements.
  always_undefined: The {metric} is undefined at every {term.threshold} that could be chosen.
  tie: There is a tie between {thresholds}. It goes to the highest {term.threshold}.
  tie_low: There is a tie between {thresholds}. It goes to the lowest {term.threshold}.
  others:
    one: one more
    other: "{count} more"
verdict:
  heading: Verdict
  between: "; "
  chosen: "Chosen: {reason}"
  best_passing: "{choice} among those that pass"
  fails: "Fails: {reason}"
  passes: "Passes, but loses: {reason}"
  loses: "Loses: {reason}"
  untried: "Not a candidate: {reason}"
  misses: "{metric} is {value}, but must be {bound}"
  is_undefined: "{metric} is undefined"
  lower: "{metric} is lower than {best}"
  higher: "{metric} is higher than {best}"
  tied: tied, and a tie goes to the highest {term.threshold}
  # Only a theme's own templates use these three.
  meets: "Meets the rule: {reason}"
  allowed: Allowed, but not the rule’s choice
  fits: "{metric} is {value}, which is {bound}"
  tied_low: tied, and a tie goes to the lowest {term.threshold}

figure:
  threshold: "{term.threshold} {threshold}"
  redacted: "?"
  source: "Data:"
  class_ties: "Where classes tie for the highest {term.score}, the first in this order is the {term.output}: {classes}."
  over: divided by
  interval: "95% interval: {interval}"
table:
  id: Row
  actual: "{grid.actual}"
  score: "{Term.score}"
  rank: Rank
  frequency: Count
  weight: Weight
  output: "{grid.output}"
  confidence: Confidence
  cell: Cell
  metric: Metric
  group: Group
  class: Class
  name: Name
  rows: Rows
  interval: 95% interval
  ranges: With each value is its 95% interval, where it has one.
  undefined_value: "{metric}: where something is undefined, {reason}."
  flag_rule: A row is {term.flagged} when its {term.score} is at least {threshold}.
  flag_rule_low: A row is {term.flagged} when its {term.score} is at most {threshold}.
  undefined: "Where the {metric} is undefined, {reason}."
  rows_left_out:
    one: One more row is not shown.
    other: "{count} more rows are not shown."
  row_count: The table has {count} rows.
  nearest: These are the rows nearest the {term.threshold}.
weights:
  note: For weighted rows, a count is a sum of weights, not a number of rows.
  score_many: "The rows that are {term.actually} {label} have a total weight of {count}, with {term.scores} from {low} to {high}."
  rank_many: "The rows that are {term.actually} {label} have a total weight of {count}, with ranks from {low} to {high}."
  script_counts: Each row stands for this many identical observations.
  script_weights: Each row adds its weight to its cell.
ranked:
  top: "{title}, top {count}"
  ties: Rows that tie at the cutoff count in proportion, as expected counts.
  unretrieved:
    one: One positive was never retrieved. It is a false negative at every {term.threshold}.
    other: "{count} positives were never retrieved. They are false negatives at every {term.threshold}."
  unretrieved_several: Positives that were never retrieved are false negatives at every {term.threshold}.
  flag_rule: A row is {term.flagged} when its rank is from 1 to {threshold}.
  script_flag: A row is {term.flagged} when its rank is at most the {term.threshold}.
  script_unretrieved: Positives that were never retrieved are false negatives.
  pairs_heading: Rank of the {label} row
  pairs_meaning: A pair is won when the {positive} row is ranked first. A tie counts as half.
  not_retrieved: not retrieved
  chance: A random order
  strip:
    title: Rows by rank
    title_at: Rows by rank, {term.flagged} down to rank {threshold}
    axis: "{table.rank}"
    histogram_axis: "{table.rank} (bars are scaled within each class)"
    none: No retrieved row is {term.actually} {label}.
    few: "Ranks of the rows that are {term.actually} {label}: {scores}."
    many: "{count} rows are {term.actually} {label}, with ranks from {low} to {high}."
  group_lab:
    marks: Each mark is one row, placed by its rank.
    bars: The bars count rows by rank, and each lane has its own scale.
    flags_low: Rows are {term.flagged} from rank 1.
    picture: "{group}: rows by rank"
pairs:
  down: "{table.score} of the {label} row"
  across: "{table.score} of the {label} row"
  won: won
  tied: tied
  lost: lost
  all: pairs
  auc: "{metric.auc.label}"
  meaning: A pair is won when the {positive} row has the higher {term.score}. A tie counts as half.
  meaning_low: A pair is won when the {positive} row has the lower {term.score}. A tie counts as half.
protocol:
  rule: Fix the rule
  choice:
    example: Choose on the first rows
    validation: Choose on the validation rows
    test: Choose on the test rows
  frozen: "{Term.threshold} frozen at"
  count:
    example: Count the rows
    validation: Count the validation rows
    test: Count the test rows
  result: Report the result
  focus: in focus
  clean:
    one: >-
      This is one measurement on one row. It does not prove that the {term.threshold} is the best one, or that it will do
      as well on other rows.
    other: >-
      This is one measurement on {count} rows that played no part in the choice. It does not prove that the {term.threshold}
      is the best one, or that it will do as well on other rows.
  copies: >-
    Rows were repeated to make these counts, which rest on only {count} of them. Those played no part in the choice. This
    does not prove that the {term.threshold} is the best one, or that it will do as well on other rows.
  unverified: >-
    This is one measurement. It does not prove that the {term.threshold} is the best one, or that it will do as well on other rows.
  unverified_copies: >-
    Rows were repeated to make these counts, which rest on only {count} of them. This does not prove that the {term.threshold}
    is the best one, or that it will do as well on other rows.
  seen: Nothing shows that these rows were kept apart from the choice, so the result proves nothing about other rows.
  unclean: These rows were looked at before the {term.threshold} was settled, so the result proves nothing about other rows.
script:
  about: Counts the four cells at each {term.threshold}. Needs only Python 3.
  about_outputs: Counts the four cells of a class against the rest. Needs only Python 3.
  classes: Each row's class and {term.output} is a place in this list, from 0.
  label_sets: Each row's labels and outputs are places in this list, from 0.
  abstention: An {term.output} of {number} is no answer.
  actual: 1 is positive, 0 is negative
  flag: A row is {term.flagged} when its {term.score} is at least the {term.threshold}.
  flag_low: A row is {term.flagged} when its {term.score} is at most the {term.threshold}.
  download: Download {name}
  run: "Save it, and run it from the same folder:"
  setup: New to running Python? See the setup page.
  output: "It prints:"
matrix:
  title: Confusion grid
  total: Total
  corner: "{grid.actual} ↓ {grid.output} →"
  corner_transposed: "{grid.output} ↓ {grid.actual} →"
  row: "Of {total} that are {term.actually} {actual}, the {term.output} is {outputs}."
  output_as: "{output} for {count}"
  key: Right answers lie on the diagonal. A stronger colour is a larger share of that {term.actual} class.
  blank: An empty cell is 0.
  abstained: No answer
  abstentions: "No answer: {count} of {total}. Each is a miss for its {term.actual} class, and a false alarm for none."
  mistakes: "The commonest mistakes:"
  mistake: "{actual} taken for {output} ({count})"
  against_rest: "{name} against the rest"
  help: Point at a class, or tab to it, to see the grid fold into that class’s four cells.
average:
  each_class: Each class is measured against all the rest.
  overall: Over all classes
  micro_labels: Every class’s four cells are added up first, so each label of each row counts the same.
  exact_match: A row is right only if its {term.output} has exactly its {term.actual} labels.
  macro:
    title: Macro average
    label: Macro {metric}
    meaning: The plain mean, so each class counts the same.
  micro:
    title: Micro average
    label: Micro {metric}
    meaning: Every class’s four cells are added up first, so each row counts the same.
  weighted:
    title: Weighted average
    label: Weighted {metric}
    meaning: Each class counts as often as it has rows.
dots:
  mean: Mean, with each counted once
paired:
  right: "{model} is right"
  wrong: "{model} is wrong"
  both: both are right
  wins: only {first} is right
  losses: only {second} is right
  neither: neither is right
  only:
    one: Only the disagreements count, since a row that both get right or both get wrong favours neither. Here that is one row of {total}.
    other: Only the disagreements count, since a row that both get right or both get wrong favours neither. Here those are {count} rows of {total}.
  none: The two are right on exactly the same rows. Only disagreements count, so these rows favour neither.
  coin: >-
    If the two were equally accurate, each disagreement would fall like a fair coin. The chance of a split at least as
    uneven as {wins} to {losses}, either way round, would then be:
  p: p
  mcnemar: This is McNemar’s exact test, which takes the rows to be independent.
  not: The p-value is not the chance that the two are equally good, and it does not say how large or useful a gap is.
  model: Model, on the same {total} rows
  gap: "Gap: {first} less {second}"
  includes: The gap’s interval includes zero, so these rows do not settle which ranks better.
  excludes: The gap’s interval leaves out zero.
  same_auc: "If the two had the same {metric.auc.label} on rows like these, the chance of a gap at least this large, either way round, would be about:"
  delong: This is DeLong’s test, an approximation that needs many independent rows of each class.
  no_test: The gap has no interval or p-value, because {reason}.
variants:
  which: "Numbers: set {number} of {count}"
  other: Try other numbers

part_of: "{part} ({whole})"
many_curves:
  dots: The dot on each curve is at {term.threshold} {threshold}.
  prevalence: "{Term.scores} that say nothing about the class would give a level line at the {metric.prevalence.name}, {low}."
  prevalences: "{Term.scores} that say nothing about the class would give a level line at the {metric.prevalence.name}, which is from {low} to {high} here."
video:
  title: Video
  captions: Captions
  on_paper: There is a video here. Watch it on this lesson’s web page.
tree:
  title: Tree of natural frequencies
  everyone: in all
  actually: "{term.actually} {label}"
  flagged: "{term.flagged} in all"
  description: >-
    In all: {total}. {Term.actually} {positive}: {positives}, with {tp} {term.flagged} and {fn} not {term.flagged}.
    {Term.actually} {negative}: {negatives}, with {fp} {term.flagged} and {tn} not {term.flagged}.
  live: The four counts at this {metric.prevalence.name}, under their classes.
  meaning:
    one: Of the {flagged} {term.flagged}, {tp} is {term.actually} {positive}. So the share of flags that are right is {share}.
    other: Of the {flagged} {term.flagged}, {tp} are {term.actually} {positive}. So the share of flags that are right is {share}.
  no_flags: Nothing is {term.flagged}, so these counts do not say what a flag would mean.
  shares: Each branch is labelled with its share of the box above.
  rounded: Expected counts are rounded, so they may not add up exactly.
calibration:
  title: Reliability diagram
  across: Mean {term.score} in the bin
  up: Share {term.actually} {positive}
  diagonal: "{Term.scores} that match the shares"
  brier: "{metric.brier.label} {value}"
  counts: Rows in each bin
  reading: "{Term.scores} from {scores}: mean {term.score} {mean_score}, and {positives} of {total} {term.actually} {positive}"
  intervals: The upright line through a dot is the 95% interval of its share.
  empty: A bin with no rows has no dot.
  copies: The rows of {title} are repeated, and copies are not evidence, so they have no intervals.
  table: The bins as a table
  edges: A {term.score} on the edge between two bins is in the lower one.
prevalence_lab:
  title: "{metric.prevalence.label} lab"
  rates: "{metric.sensitivity.label} stays {sensitivity}, and {metric.specificity.name} {specificity}."
  lower: Lower the {metric.prevalence.name}
  higher: Raise the {metric.prevalence.name}
  everyone: All {total}
  flagged: Only the {flagged} {term.flagged}
  chart: Right and wrong flags at every {metric.prevalence.name}
  description: At each {metric.prevalence.name}, the {term.flagged} rows are split into true positives below and false alarms above.
  right: Right flags
  wrong: False alarms
  axis: "{metric.prevalence.label}"
  point: "This {metric.prevalence.name}"
  log_axis: "{metric.prevalence.label}, on a scale of tenfold steps"
  mostly_wrong: False alarms outnumber right flags by {times} to 1
  mostly_right: Right flags outnumber false alarms by {times} to 1
  even: There are as many false alarms as right flags
  all_right: Every flag is right
  all_wrong: Every flag is a false alarm
  no_flags: Nothing is {term.flagged}
  expected: The counts are what these rates would give on average, rounded where they have a ≈.
  outcomes: Outcomes by {metric.prevalence.name}
group_lab:
  title: Group lab
  apart: Give each group its own {term.threshold}
  lower: Lower the {term.threshold} for {group}
  higher: Raise the {term.threshold} for {group}
  lanes: "Each group’s upper lane is {term.actually} {positive}, and its lower lane {term.actually} {negative}."
  marks: Each mark is one row, placed by its {term.score}.
  bars: The bars count rows by {term.score}, and each lane has its own scale.
  flags_low: Low {term.scores} are {term.flagged}.
  broken: The axis jumps at the gap.
  puzzle: Can every gap be closed at once?
  picture: "{group}: rows by {term.score}"
  prevalences: "{metric.prevalence.label}: {values}."
  prevalence: "{value} in {group}"
  differ: >-
    Two groups whose prevalences differ cannot flag the same share of their positives, flag the same share of their
    negatives and also have the same {metric.precision.name}, unless their flags are all right or all wrong.
  same: >-
    With the same {metric.prevalence.name}, groups that flag the same share of their positives, and the same share of their negatives,
    also have the same {metric.precision.name}.
  help: Drag a line, or step with the buttons or arrow keys.
  outcomes: "{group}: outcomes by {term.threshold}"

site:
  title: Lessons
page:
  skip: Skip to the content
  course: Course
  lessons: Lessons
  all_lessons: All lessons
  pages: More
  contents: On this page
  anchor: Link to this section
  lesson_number: Lesson {number}
  objectives: After this lesson you can
  references: References
  neighbours: Previous and next lesson
  previous: Previous
  next: Next
  copy: Copy
  copied: Copied
  print: Print
  answer_key: Include the answers when printing
  key_heading: Answer key
  last: End of the course
  look_back: Look back over all the lessons
  path: The path through the course
missing:
  title: Page not found
  text: There is no page at this address. It may have been renamed.
  home: Go to the list of lessons
search:
  open: Search
  label: Search the course
  close: Close
  found: "Pages found: {count}"
  failed: Search could not be loaded. Check your connection, then search again.
progress:
  tasks: "Done: {done} of {total}"
  lessons: "Lessons complete: {done} of {total}"
  complete: Lesson complete
  tick: complete
  mark_read: I have finished this lesson
  start: Start the course
  continue: Continue
  reset: Reset progress
  undo: Undo the reset
  to_do: "Still to do:"
  unsaved: This browser is not saving your progress. Its storage may be full or blocked.
  finished: You have finished the course. Every lesson is complete.

grid:
  title: Confusion grid
  title_at: Confusion grid at {term.threshold} {threshold}
  counts: "True positives: {tp}. False negatives: {fn}. False positives: {fp}. True negatives: {tn}."
  classes: The positive class is {positive} and the negative class is {negative}.
  actual: "{Term.actual}"
  output: "{Term.output}"
  flagged: "{term.flagged}"
  not_flagged: not {term.flagged}
strip:
  title: Rows by {term.score}
  title_at: Rows by {term.score}, with the {term.threshold} at {threshold}
  lane: "{Term.actually} {label}"
  axis: "{table.score}"
  histogram_axis: "{table.score} (bars are scaled within each class)"
  flags_low: "{axis}; low {term.scores} are {term.flagged}"
  broken: "{axis}; the axis jumps at the gap"
  none: No row is {term.actually} {label}.
  few: "{Term.scores} of the rows that are {term.actually} {label}: {scores}."
  many: "{count} rows are {term.actually} {label}, with {term.scores} from {low} to {high}."
curve:
  axis: {fpr: "{metric.fpr.label}", recall: "{metric.recall.label}", precision: "{metric.precision.label}"}
  value: "{metric} {value}"
  reading: "At {term.threshold} {threshold}: {values}"
  undefined: "{area}, because {reason}"
  roc:
    title: ROC curve
    area: "{metric.auc.label} {value}"
    chance: "{Term.scores} that say nothing about the class"
    hull: Convex hull
  pr:
    title: "{metric.precision.label}-{metric.recall.name} curve"
    area: "{metric.average_precision.name} {value}"
    baseline: "{metric.prevalence.name} {value}"
    interpolated: Interpolated {metric.precision.name}
  tradeoff:
    title: Metrics against the {term.threshold}
    against: Metrics against the {metric}
    value: Value
    random: flagging at random
    random_recall: "{metric.recall.label} when flagging at random"
    treat_all: Treat all
    treat_none: Treat none
chart:
  title: "{y} against {x}"
  bar_title: "{y} by {x}"
  histogram_title: Distribution of {x}
  value: Value
  count: Count
  row: Row
  series: "{name} = {value}"
  reading: "{x}: {y}"
  point: "{x_title} {x}: {y}"
  named_point: "{name}: {x_title} {x}, {y_title} {y}"
  with_interval: "{value} ({interval})"
  extremes: "{count} points. The lowest is at {lowest}. The highest is at {highest}"
  error_bars: Error bars are 95% confidence intervals.
  bands: Bands are pointwise 95% confidence intervals.
  outside: "{text} (outside the axes)"
  lettered: "{letter}: {text}."
  hidden_values:
    one: One value is outside the axes.
    other: "{count} values are outside the axes."
  undefined_values:
    one: One undefined value is not drawn.
    other: "{count} undefined values are not drawn."
  axis:
    log: "{title} (log scale)"
    probit: "{title} (probit scale)"
    broken: "{title}; the axis jumps at the gap"
    truncated: "{title} (axis does not start at 0)"
  annotation:
    unnamed: Annotation
    x: "{label}: a line at x = {x}"
    y: "{label}: a line at y = {y}"
    xy: "{label}: a point at x = {x}, y = {y}"
    outside: "{label}: outside the axes."
    undefined: "{label}: undefined."
lab:
  title: "{metric.threshold.label} lab"
  reset: Reset
  flagged: "{metric.flagged.label}"
  of: of {total}
  help: Drag the line, or step with the buttons or arrow keys. Choose a metric to see which rows it counts.
  lower: Lower the {term.threshold}
  higher: Raise the {term.threshold}
  to_choice: Rule’s choice
  curve: Every {term.threshold}
  point: This {term.threshold}
  candidates: "Candidates: {thresholds}."
  best: "{choice} among the candidates"
  best_qualified: "{choice} among the candidates that pass"
  also_untried: "{reason}. It was not a candidate"
  nearest:
    one: "{reason}. The nearest candidate is {thresholds}"
    other: "{reason}. The nearest candidates are {thresholds}"
  would_qualify: it would qualify, but the rule did not try it
  same_rows: it flags the same rows as the rule’s choice
  would_tie: it does just as well as the rule’s choice
  would_lose: it would lose, because {reason}
  would_win: it would win if the rule tried it, because {reason}
  key: "Solid outline: above the fraction bar. Dashed: only below it."
  outcomes: Outcomes by {term.threshold}
slider:
  lower: Lower the value
  higher: Raise the value
  outcomes: Outcomes at each value
  description: Description
file:
  download: Download {name}
  size: "{kilobytes} kB"
callout:
  note: Note
  takeaway: Takeaway
  limits: Limits
practice:
  title: Practice
  hint: Hint
  solution: Solution
  done: I have done this

footnotes:
  title: Footnotes
  mark: Footnote {number}
  back: Back to the mark of footnote {number}

citation:
  parenthetical: "{authors}, {year}"
  narrative: "{authors} ({year})"
  and: "{names} & {last}"
  et_al: "{names} et al."
  edited: "{names} (Ed.)"
  no_date: n.d.

figure_number:
  link: Figure {number}
  caption: Figure {number}.

draft:
  mark: Draft
  notice: This is a draft. It shows in the preview only, and is left out of the built site.

quiz:
  title: Check yourself
  your_answer: Your answer
  formats: A fraction, a decimal, a percentage, or “undefined”.
  formats_count: A whole number.
  formats_amount: A number.
  choose_one: Choose one
  choose_all: Choose all that apply
  check: Check
  reveal: Show the answer
  answer: "Answer: {value}."
  right: Right.
  wrong: Not quite.
  earlier: You have answered this correctly.
  earlier_with_variants: You have answered this correctly for one set of numbers.
  empty: Give an answer first.
  unreadable: That cannot be read as a number. Try a form such as 1/4, 0{separator.decimal}25 or 25%.
  unreadable_amount: That cannot be read as a number. Try a form such as 12.
  close: If you rounded, keep two places or more, or give the exact fraction.
  places:
    one: If you rounded, keep at least one decimal place.
    other: If you rounded, keep at least {count} decimal places.
  imprecise: That is near the answer, but not near enough.
  inconsistent: Those numbers do not agree. Give one answer.
  nearly: That is close. Check the last digit.
  is_defined: There is something to divide by here, so the answer is a number.
  is_a_number: The answer is a number.
  no_percent: The answer is not a percentage.
  recount: Count again, then check what you divided by.
  count_again: Count again.
  try_again: Work it through again.
  incomplete: There is more to choose.
  blank: Not answered.
  score: "{correct} of {total} right."
  cell: "{Term.actually} {actual}, {term.output} as {output}"
  mistake:
    divisor: "That is {metric}: you divided by {divisor}."
    other: That is the {metric}.
    at_threshold: That is the {metric} at {threshold}.
    of_measure: That is the {metric} for “{title}”.
    elsewhere: That is the {metric} of another result in this lesson.  # never shown, but 0.2.0 translations set it
    other_cell: That is the count for {term.actually} {actual}, {term.output} as {output}.
    another_group: That is the {metric} for another group.
    whole: That is the {metric} for all the groups together.
    macro: That is the macro average of the {metric}.
    micro: That is the micro average of the {metric}.
    weighted: That is the weighted average of the {metric}.
    step: "That is a step on the way: {name}."
    complement: "That is one minus the answer: you counted the other rows."
    one_minus: That is one minus the answer.
    inverted: "That is upside down: one divided by the answer."
    undivided: That is the top of the fraction. Now divide.
    top: The bottom is right. Count the top again.
    bottom: The top is right. Check what you divided by.
    strict: A {term.score} equal to the {term.threshold} is {term.flagged} too.
    side: Here it is the low {term.scores} that are {term.flagged}.
    transposed: That is what you get with the matrix transposed. Check which is the {term.actual} class and which is the {term.output}.
    swapped_classes: That is what you get with the two classes swapped. Check which class is the positive one.
    swapped_outputs: That is what you get with {term.flagged} and not {term.flagged} swapped.
    swapped_labels: That is what you get with the {term.actual} positives and negatives swapped.
    no_sign: If you mean a percentage, the % sign is missing.
    stray_sign: Check the % sign. Without it, that would be right.
    defined: "No number fits here: {reason}."
  # Words that a reader may type, with commas between. The words under `numbers` are read too.
  typed:
    undefined: not defined, n/a, nan
    over: divided by, over
    of: out of, of, in
    percent: per cent, percent, pct
    minus: minus
    about: about, approximately, approx, around, roughly
    half: half, a half, one half
    third: a third, one third
    two_thirds: two thirds
    quarter: a quarter, one quarter
    three_quarters: three quarters
    # Any other word after a number is taken for its unit, as in “6 days”. These would change its meaning.
    refused: halves, third, thirds, quarter, quarters, fourths, fifth, fifths, sixth, sixths, seventh, sevenths,
      eighth, eighths, ninth, ninths, tenth, tenths, dozen, hundred, thousand, million, billion, k, or, than, least, most, squared

# What `tallybook export` adds to a question, for Moodle and for Canvas.
moodle:
  count: Give a whole number.
  number: Give a number, not a fraction or a percentage.
  decimal:
    one: Give a decimal, not a fraction or a percentage. If you round, keep at least one decimal place.
    other: Give a decimal, not a fraction or a percentage. If you round, keep at least {count} decimal places.
  or_undefined: If there is no such number, write “{undefined}”.
  point: Use a decimal point, not a comma.
  percentage: Is that a percentage? Give it as a decimal.
  comma: If you typed a decimal comma, it was ignored. Use a point.

figure_file:
  picture: Picture (SVG)
  embed: Embed this lab
  page: Open the lab on its own page
  code: Paste this HTML into your page. Its height fits the lab at any width from 320 pixels.
  lesson: From {lesson}

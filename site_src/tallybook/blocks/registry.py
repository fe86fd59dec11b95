"""Every block kind. Each `lambda` defers a lazy import, so that a build loads only what its lessons use."""

from tallybook.blocks.common.definition import BlockDefinition, BlockForm
lazy from tallybook.blocks.calibration.model import CalibrationFigure
lazy from tallybook.blocks.calibration.view import build_calibration_view
lazy from tallybook.blocks.chart.histogram_view import describe_histogram_figure
lazy from tallybook.blocks.chart.model import ChartFigure, HistogramFigure
lazy from tallybook.blocks.chart.spec import ChartSpec
lazy from tallybook.blocks.chart.view import describe_chart_figure
lazy from tallybook.blocks.common.plot_spec import OverlayPlotSpec
lazy from tallybook.blocks.common.plot_view import ChartViewBuilder
lazy from tallybook.blocks.common.spec import MetricFigureSpec, OverlaySpec, SingleResultSpec, SweepSpec
lazy from tallybook.blocks.compare.dots_view import build_dot_table_view
lazy from tallybook.blocks.compare.model import CompareFigure, CompareSpec, DotTableFigure
lazy from tallybook.blocks.compare.view import build_compare_view
lazy from tallybook.blocks.containers.model import CALLOUT, AsideBlock, DetailsSpec, PracticeBlock, PracticeSpec
lazy from tallybook.blocks.containers.view import build_aside_view, build_practice_view
lazy from tallybook.blocks.curves.model import CurvesFigure, PrSpec, RocSpec, TradeoffFigure, TradeoffSpec
lazy from tallybook.blocks.curves.tradeoff_view import describe_tradeoff_figure
lazy from tallybook.blocks.curves.view import describe_curves_figure
lazy from tallybook.blocks.grid.model import GridFigure, GridSpec, MulticlassMatrixFigure
lazy from tallybook.blocks.grid.multiclass_view import build_matrix_view
lazy from tallybook.blocks.grid.view import build_grid_block_view
lazy from tallybook.blocks.lab.group_view import build_group_lab_view
lazy from tallybook.blocks.lab.model import GroupLabFigure, LabFigure, PrevalenceLabFigure
lazy from tallybook.blocks.lab.prevalence_view import build_prevalence_lab_view
lazy from tallybook.blocks.lab.spec import LabSpec, LabValidator, PrevalenceLabSpec
lazy from tallybook.blocks.lab.view import build_lab_view
lazy from tallybook.blocks.media.file_view import build_file_view
lazy from tallybook.blocks.media.model import FileBlock, FileSpec, VideoBlock, VideoSpec
lazy from tallybook.blocks.media.video_view import build_video_view
lazy from tallybook.blocks.metrics.model import MetricsFigure, MetricsSpec, MulticlassMetricsFigure
lazy from tallybook.blocks.metrics.multiclass_view import build_class_metrics_view
lazy from tallybook.blocks.metrics.view import build_metrics_view
lazy from tallybook.blocks.paired.model import PairedDatasetsFigure, PairedMeasuresFigure
lazy from tallybook.blocks.paired.view import build_paired_sets_view, build_paired_view
lazy from tallybook.blocks.pairs.model import PairsFigure
lazy from tallybook.blocks.pairs.view import build_pairs_view
lazy from tallybook.blocks.panels.model import PanelsFigure, PanelsSpec
lazy from tallybook.blocks.panels.view import build_panels_view
lazy from tallybook.blocks.protocol.model import ProtocolFigure, ProtocolSpec
lazy from tallybook.blocks.protocol.view import build_protocol_view
lazy from tallybook.blocks.quiz.model import MultipartQuizBlock, QuizBlock
lazy from tallybook.blocks.quiz.spec import QuizSpec
lazy from tallybook.blocks.quiz.view import build_quiz_block_view
lazy from tallybook.blocks.rows.model import RowsFigure
lazy from tallybook.blocks.rows.view import build_rows_block_view
lazy from tallybook.blocks.script.model import PredictedClassScriptFigure, ScriptFigure
lazy from tallybook.blocks.script.view import build_output_script_view, build_script_view
lazy from tallybook.blocks.slider.model import SliderBlock
lazy from tallybook.blocks.slider.spec import SliderSpec
lazy from tallybook.blocks.slider.view import build_slider_view
lazy from tallybook.blocks.strip.model import StackedStripsFigure, StripFigure
lazy from tallybook.blocks.strip.view import build_strip_block_view, build_strips_view
lazy from tallybook.blocks.table.model import TableFigure
lazy from tallybook.blocks.table.spec import TableFigureSpec
lazy from tallybook.blocks.table.view import build_table_view
lazy from tallybook.blocks.thresholds.model import RuleTableFigure, SweepFigure
lazy from tallybook.blocks.thresholds.view import build_rule_block_view, build_sweep_view
lazy from tallybook.blocks.tree.model import TreeFigure
lazy from tallybook.blocks.tree.view import build_tree_block_view

BLOCKS: dict[str, BlockDefinition] = {
    "rows": BlockDefinition(
        "A table of the rows; for a measure, with each row's predicted class and cell.",
        lambda: SingleResultSpec,
        BlockForm(lambda: RowsFigure, lambda: build_rows_block_view),
        synonyms="data_table dataset samples predictions",
    ),
    "grid": BlockDefinition(
        "A measure's confusion matrix.",
        lambda: GridSpec,
        BlockForm(lambda: MulticlassMatrixFigure, lambda: build_matrix_view),
        BlockForm(lambda: GridFigure, lambda: build_grid_block_view),
        synonyms="confusion_matrix confusion matrix contingency_table crosstab error_matrix",
    ),
    "tree": BlockDefinition(
        "A measure as natural frequencies: everyone, each class, then each prediction.",
        lambda: SingleResultSpec,
        BlockForm(lambda: TreeFigure, lambda: build_tree_block_view),
        synonyms="frequency_tree natural_frequencies probability_tree tree_diagram",
    ),
    "metrics": BlockDefinition(
        "A measure's metrics, each with its calculation.",
        lambda: MetricsSpec,
        BlockForm(lambda: MulticlassMetricsFigure, lambda: build_class_metrics_view),
        BlockForm(lambda: MetricsFigure, lambda: build_metrics_view),
        synonyms="classification_report",
    ),
    "compare": BlockDefinition(
        "Several measures' confusion matrices and metrics, side by side.",
        lambda: CompareSpec,
        BlockForm(lambda: DotTableFigure, lambda: build_dot_table_view),
        BlockForm(lambda: CompareFigure, lambda: build_compare_view),
        synonyms="comparison model_comparison",
    ),
    "table": BlockDefinition(
        "The rows of a table that is defined under `tables`.",
        lambda: TableFigureSpec,
        BlockForm(lambda: TableFigure, lambda: build_table_view),
        synonyms="dataframe",
    ),
    "rule": BlockDefinition(
        "A rule in words and symbols, with each candidate's verdict.",
        lambda: MetricFigureSpec,
        BlockForm(lambda: RuleTableFigure, lambda: build_rule_block_view),
        synonyms="decision_rule threshold_selection",
    ),
    "sweep": BlockDefinition(
        "A table of metrics by threshold.",
        lambda: SweepSpec,
        BlockForm(lambda: SweepFigure, lambda: build_sweep_view),
        synonyms="threshold_sweep threshold_table",
    ),
    "protocol": BlockDefinition(
        "A frozen measure's rule, selected threshold, counts and metrics.",
        lambda: ProtocolSpec,
        BlockForm(lambda: ProtocolFigure, lambda: build_protocol_view),
    ),
    "strip": BlockDefinition(
        "The rows on a score line, with a measure's threshold.",
        lambda: OverlaySpec,
        BlockForm(lambda: StackedStripsFigure, lambda: build_strips_view),
        BlockForm(lambda: StripFigure, lambda: build_strip_block_view),
        synonyms="strip_plot strip_chart dot_plot score_distribution",
    ),
    "pairs": BlockDefinition(
        "Every positive row against every negative row: AUC by counting.",
        lambda: SingleResultSpec,
        BlockForm(lambda: PairsFigure, lambda: build_pairs_view),
        synonyms="concordance concordant_pairs",
    ),
    "paired": BlockDefinition(
        "Two measures, or two scored datasets, compared on the same rows.",
        lambda: OverlaySpec,
        BlockForm(lambda: PairedDatasetsFigure, lambda: build_paired_sets_view),
        BlockForm(lambda: PairedMeasuresFigure, lambda: build_paired_view),
        synonyms="mcnemar mcnemar_test delong delong_test paired_test",
    ),
    "roc": BlockDefinition(
        "ROC curves, with a measure's point marked.",
        lambda: RocSpec,
        BlockForm(lambda: CurvesFigure, lambda: ChartViewBuilder(describe_curves_figure)),
        synonyms="roc_curve roc_plot receiver_operating_characteristic",
    ),
    "pr": BlockDefinition(
        "Precision-recall curves, with a measure's point marked.",
        lambda: PrSpec,
        BlockForm(lambda: CurvesFigure, lambda: ChartViewBuilder(describe_curves_figure)),
        synonyms="pr_curve prc precision_recall precision_recall_curve",
    ),
    "calibration": BlockDefinition(
        "A reliability diagram: each bin's prevalence against its mean score.",
        lambda: OverlayPlotSpec,
        BlockForm(lambda: CalibrationFigure, lambda: build_calibration_view),
        synonyms="reliability reliability_diagram reliability_curve calibration_curve calibration_plot",
    ),
    "tradeoff": BlockDefinition(
        "Metrics drawn against the threshold.",
        lambda: TradeoffSpec,
        BlockForm(lambda: TradeoffFigure, lambda: ChartViewBuilder(describe_tradeoff_figure)),
        synonyms="threshold_plot threshold_curve gains_chart gains_curve lift_chart lift_curve decision_curve",
    ),
    "chart": BlockDefinition(
        "A line, step, area, bar or scatter chart of a table's columns, or a histogram.",
        lambda: ChartSpec,
        BlockForm(lambda: HistogramFigure, lambda: ChartViewBuilder(describe_histogram_figure)),
        BlockForm(lambda: ChartFigure, lambda: ChartViewBuilder(describe_chart_figure)),
        synonyms="plot graph histogram scatter scatter_plot bar_chart line_chart",
    ),
    "panels": BlockDefinition(
        "Blocks side by side, where they fit.",
        lambda: PanelsSpec,
        BlockForm(lambda: PanelsFigure, lambda: build_panels_view),
        synonyms="subplots subfigures facets columns side_by_side",
    ),
    "lab": BlockDefinition(
        "A slider for the threshold of a dataset or of its groups, or for a measure's prevalence.",
        lambda: LabValidator(),
        BlockForm(lambda: PrevalenceLabFigure, lambda: build_prevalence_lab_view).restrict_to(
            lambda: PrevalenceLabSpec
        ),
        BlockForm(lambda: GroupLabFigure, lambda: build_group_lab_view).restrict_to(lambda: LabSpec),
        BlockForm(lambda: LabFigure, lambda: build_lab_view).restrict_to(lambda: LabSpec),
        synonyms="threshold_slider interactive",
    ),
    "slider": BlockDefinition(
        "Prose and figures that follow a slider on one of the lesson's values.",
        lambda: SliderSpec,
        BlockForm(lambda: SliderBlock, lambda: build_slider_view),
        synonyms="interact widget",
    ),
    "script": BlockDefinition(
        "A Python script on the same rows, to read, download and run.",
        lambda: SweepSpec,
        BlockForm(lambda: PredictedClassScriptFigure, lambda: build_output_script_view),
        BlockForm(lambda: ScriptFigure, lambda: build_script_view),
        synonyms="code python",
    ),
    "file": BlockDefinition(
        "A file to download, with a listing if it is short text.",
        lambda: FileSpec,
        BlockForm(lambda: FileBlock, lambda: build_file_view),
        synonyms="download attachment",
    ),
    "video": BlockDefinition(
        "A video from the content directory, with its captions.",
        lambda: VideoSpec,
        BlockForm(lambda: VideoBlock, lambda: build_video_view),
    ),
    "details": BlockDefinition(
        "An aside that is folded on screen, and open in print.",
        lambda: DetailsSpec,
        BlockForm(lambda: AsideBlock, lambda: build_aside_view),
        synonyms="collapsible accordion dropdown",
    ),
    "note": BlockDefinition(
        "A call-out for an aside.",
        lambda: CALLOUT,
        BlockForm(lambda: AsideBlock, lambda: build_aside_view),
        synonyms="callout admonition aside",
    ),
    "takeaway": BlockDefinition(
        "A call-out for what to remember.",
        lambda: CALLOUT,
        BlockForm(lambda: AsideBlock, lambda: build_aside_view),
        synonyms="key_points",
    ),
    "limits": BlockDefinition(
        "A call-out for what a result does not show.",
        lambda: CALLOUT,
        BlockForm(lambda: AsideBlock, lambda: build_aside_view),
        synonyms="limitations caveats",
    ),
    "practice": BlockDefinition(
        "An exercise whose hint and solution open on request.",
        lambda: PracticeSpec,
        BlockForm(lambda: PracticeBlock, lambda: build_practice_view),
        synonyms="exercise",
    ),
    "quiz": BlockDefinition(
        "A knowledge check.",
        lambda: QuizSpec,
        BlockForm(lambda: MultipartQuizBlock, lambda: build_quiz_block_view),
        BlockForm(lambda: QuizBlock, lambda: build_quiz_block_view),
        synonyms="question multiple_choice mcq",
    ),
}
BLOCK_SYNONYMS = {synonym: kind for kind, definition in BLOCKS.items() for synonym in definition.synonyms}

from wordtrial.analysis.findings import study_findings
from wordtrial.analysis.loading.columns import main_stage
from wordtrial.analysis.report.warnings import warning_table


def find_warnings(trials, design, effects=None):
    """What a report would write to `tables/warnings.csv`."""
    return warning_table(study_findings(main_stage(trials), design), design, effects)

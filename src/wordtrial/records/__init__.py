"""What a run stores, shared by the code that writes logs and the code that reads them.

A log has one `ArmRecord` in its header. Each sample has an `ItemRecord` (and, if rewritten, a
`RewriteRecord`) as its metadata, its `Attempt`s in its store, and a `TrialRecord` as its score's
metadata. Sample and score records hold only short scalars, since Inspect's fast sample summaries
cut anything else. Their keys are the columns of the trial table.
"""

from wordtrial.records.arm import ArmRecord, Rules
from wordtrial.records.hashing import content_hash
from wordtrial.records.item import ItemText, ItemRecord, RewriteRecord, Brief
from wordtrial.records.plan import CellRecord, LevelRecord, PlanRecord, ArmLook, LooksRecord, StudyRecord
from wordtrial.records.terms import ITEM_TEXT_KEY, FORMAT, ARM_KEY, ATTEMPTS_KEY, RULES_KEY, RETRY_FAILED_KEY, SOURCE_TEXT_KEY, REWRITTEN_TEXT_KEY, FOREIGN_PREFIX, BRIEF_KEY, CRITERION_PREFIX, GRADE_SCORER_NAME, SCORER_NAME, FOREIGN_SCORER_NAME, STUDY_RECORD_FILE, CONTROL, FITTING_ACCURACY, WATCHED_BANS, AnswerKind, Grade, GradeState, UNGRADED, AnswerBasis, Protocol, CallState, TemperatureStatus, Register, Depth, Stage, Direction, Scalar, our_metadata
from wordtrial.records.trial import CallRecord, Attempt, ReplyMeasures, TrialRecord, GradeRecord

__all__ = ["ItemText", "ITEM_TEXT_KEY", "ArmRecord", "Rules", "content_hash", "ItemRecord", "RewriteRecord", "Brief", "CellRecord", "LevelRecord", "PlanRecord", "ArmLook", "LooksRecord", "StudyRecord", "FORMAT", "ARM_KEY", "ATTEMPTS_KEY", "RULES_KEY", "RETRY_FAILED_KEY", "SOURCE_TEXT_KEY", "REWRITTEN_TEXT_KEY", "FOREIGN_PREFIX", "BRIEF_KEY", "CRITERION_PREFIX", "GRADE_SCORER_NAME", "SCORER_NAME", "FOREIGN_SCORER_NAME", "STUDY_RECORD_FILE", "CONTROL", "FITTING_ACCURACY", "WATCHED_BANS", "AnswerKind", "Grade", "GradeState", "UNGRADED", "AnswerBasis", "Protocol", "CallState", "TemperatureStatus", "Register", "Depth", "Stage", "Direction", "Scalar", "our_metadata", "CallRecord", "Attempt", "ReplyMeasures", "TrialRecord", "GradeRecord", ]

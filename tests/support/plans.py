"""Study records without cells, for analyses that read only what a study planned."""

from wordtrial.records import PlanRecord, StudyRecord


def plan_record(**fields):
    defaults = {"recorded": "2026-01-02T03:04:05+00:00", "baseline": "control", "cells": []}
    return PlanRecord(**defaults | fields)


def study_record(first=None, current=None, **fields):
    first = first or plan_record()
    return StudyRecord(first=first, current=current or first, **{"name": "study"} | fields)

"""Small arm and study records, for analyses that read a study's design."""

from wordtrial.records import ArmRecord, PlanRecord, StudyRecord


def arm_record(condition, **fields):
    defaults = {
        "version": "0.1.0",
        "task": "syllogisms",
        "parts": [] if condition == "control" else [condition],
        "protocol": "default",
        "system_prompt": f"The prompt of {condition}.",
        "answer_request": "End with ANSWER: X",
        "temperatures": [0, 0.7],
        "prompt_hash": "p",
        "items_hash": "i",
        "fingerprint": "f",
    }
    return ArmRecord(condition=condition, **defaults | fields)


def plan_record(**fields):
    defaults = {"recorded": "2026-01-02T03:04:05+00:00", "baseline": "control", "cells": []}
    return PlanRecord(**defaults | fields)


def study_record(first=None, current=None, **fields):
    first = first or plan_record()
    return StudyRecord(first=first, current=current or first, **{"name": "study"} | fields)

"""Turns the rows of a run into Harbor's trajectory (ATIF) and its totals."""

import json
from collections import defaultdict
from contextlib import suppress

from harbor.models.agent.context import ModelUsage
from harbor.models.trajectories import Trajectory
from harbor.utils.trajectory_utils import compute_model_usage


def parse_rows(text: str) -> list[dict]:
    rows = []
    for line in text.split("\n"):
        # A run that was killed can end in half a line.
        with suppress(json.JSONDecodeError):
            rows.append(json.loads(line))
    return rows


def row_of(kind: str, rows: list[dict]) -> dict:
    return next((row for row in rows if row["type"] == kind), {})


def _step_of(row: dict, blocks: list[dict]) -> dict:
    def joined(kind: str) -> str:
        return "\n\n".join(block["text"] for block in blocks if block["type"] == kind)

    calls = [
        {"tool_call_id": block["call_id"], "function_name": block["tool"], "arguments": block["input"]}
        for block in blocks
        if block["type"] == "tool_call"
    ]
    return {
        "source": "agent",
        "timestamp": row["timestamp"],
        "model_name": row["model"],
        "message": joined("text"),
        "reasoning_content": joined("reasoning") or None,
        "tool_calls": calls or None,
        "llm_call_count": 1,
        "metrics": {
            "prompt_tokens": row["usage"]["input_tokens"],
            "cached_tokens": row["usage"]["cached_input_tokens"],
            "completion_tokens": row["usage"]["output_tokens"],
            "cost_usd": row.get("cost_usd"),
        },
    }


def _steps_of(rows: list[dict], crew: set[str]) -> list[dict]:
    steps, blocks, callers = [], defaultdict(list), {}
    for row in rows:
        match row["type"]:
            case "text" | "reasoning" | "tool_call":
                blocks[row["message_id"]].append(row)
            case "step":
                steps.append(step := _step_of(row, blocks.pop(row["message_id"], [])))
                callers.update({call["tool_call_id"]: step for call in step["tool_calls"] or []})
            case "tool_result" if (call := row["call_id"]) in callers:
                result = {"source_call_id": call, "content": row["output"], "extra": {"status": row["status"]}}
                if call in crew:
                    result["subagent_trajectory_ref"] = [{"trajectory_id": call}]
                callers[call].setdefault("observation", {"results": []})["results"].append(result)
    return steps


def trajectory_of(instruction: str, rows: list[dict]) -> Trajectory:
    """Each crewmate has a trajectory of its own, named after the call that launched it."""
    session = row_of("session", rows)
    agent = {"name": "mercury", "version": session["version"], "model_name": session["model"]}
    crew = {row["parent_call_id"] for row in rows if row["type"] == "step" and "parent_call_id" in row}

    def thread(call: str | None, *opening: dict) -> dict:
        steps = [*opening, *_steps_of([row for row in rows if row.get("parent_call_id") == call], crew)]
        numbered = [{"step_id": number, **step} for number, step in enumerate(steps, 1)]
        return {"session_id": session["session_id"], "trajectory_id": call, "agent": agent, "steps": numbered}

    lead = thread(None, {"source": "user", "message": instruction})
    return Trajectory(**lead, subagent_trajectories=[thread(call) for call in sorted(crew)] or None)


def usage_of(outcome: dict, trajectory: Trajectory) -> dict[str, ModelUsage]:
    """Only an outcome counts the calls on the side, such as summaries. A run that was killed has none."""
    if not outcome:
        return compute_model_usage(trajectory)
    return {
        model: ModelUsage(
            n_input_tokens=used["input_tokens"],
            n_cache_tokens=used["cached_input_tokens"],
            n_output_tokens=used["output_tokens"],
            cost_usd=used.get("cost_usd"),
        )
        for model, used in outcome["models"].items()
    }

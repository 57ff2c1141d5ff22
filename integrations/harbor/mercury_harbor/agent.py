"""Installs Mercury in a task's environment, runs it there, and reports what it did and spent."""

import asyncio
import json
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from harbor.agents.agent_auth_resolution import ModelConnectionSpec
from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed import base
from harbor.agents.options import InstalledAgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.models.trajectories import FinalMetrics
from pydantic import Field, model_validator

from .release import archive_for, is_address, target_of
from .trajectory import parse_rows, row_of, trajectory_of, usage_of

PROGRAM = "/usr/local/bin/mercury"
UPLOAD = "/installed-agent/upload"
ROWS = "rows.jsonl"

# Whatever else a run starts ends with it, and so before the task is graded.
BRIEF = 'A server that must outlive this run needs the Service tool with lifecycle "project".'

# Harbor retries a trial, or leaves its reward out of the score, by the name of its error.
ERRORS = {
    "refused": base.AgentSafetyRefusalError,
    "auth": base.AgentAuthenticationError,
    "billing": base.ApiUsageLimitError,
    "rate_limit": base.ApiRateLimitError,
    "server": base.ApiInternalServerError,
    "cut": base.ApiConnectionClosedError,
    "idle_timeout": base.ApiResponseStalledError,
    "output_limit": base.OutputTokenExceededError,
    "context_overflow": base.ContextWindowExceededError,
    "context_limit": base.ContextWindowExceededError,
}

# Mercury reads every other family's address from MERCURY_<FAMILY>_API_BASE.
ADDRESS_VARIABLES = {"anthropic": "ANTHROPIC_BASE_URL", "qwen": "DASHSCOPE_BASE_URL", "local": "MERCURY_LOCAL_BASE_URL"}


class Options(InstalledAgentOptions):
    release: str = Field("", description="An executable, or the folder or address of a release's files.")
    flags: str = Field("", description='More flags for mercury run, such as "--budget 2 --max-turns 50".')

    @model_validator(mode="after")
    def names_a_release(self) -> "Options":
        if not (self.skip_install or is_address(self.release) or (self.release and Path(self.release).exists())):
            raise ValueError(f'Cannot find the release "{self.release}"; pass --ak release=<file, folder or address>')
        return self


class Mercury(base.BaseInstalledAgent):
    capabilities = AgentCapabilities(atif=True, base_url=True, native_web_tools=True, reasoning_effort=True)
    options_model = Options
    options: Options
    MODEL_CONNECTION = ModelConnectionSpec()
    _instruction = ""

    @staticmethod
    def name() -> str:
        return "mercury"

    def get_version_command(self) -> str:
        return f"{PROGRAM} --version"

    def parse_version(self, stdout: str) -> str:
        return stdout.split()[-1]

    async def install(self, environment: BaseEnvironment) -> None:
        await self.ensure_system_dependencies(environment, ("bash",))
        machine = (await environment.exec("uname -m; ldd --version 2>&1")).stdout or "unknown"
        is_musl = "musl" in machine
        if Path(self.options.release).is_file():
            await environment.upload_file(self.options.release, UPLOAD)
            unpack = f"cat {UPLOAD}"
        else:
            target = target_of(machine.split()[0], is_musl)
            archive = await asyncio.to_thread(archive_for, self.options.release, target, self.version())
            await self._upload(environment, archive, UPLOAD)
            unpack = f"tar -xzOf {UPLOAD} mercury/mercury"
        await self.exec_as_root(
            environment, f"mkdir -p /usr/local/bin && {unpack} >{PROGRAM} && chmod 755 {PROGRAM} && rm {UPLOAD}"
        )
        starts = self.get_version_command()
        if is_musl:
            await environment.exec(f"{starts} || apk add --no-cache libstdc++", user="root")
        if (tried := await environment.exec(f"{starts} 2>&1")).return_code != 0:
            raise RuntimeError(f"Mercury does not start here: {tried.stdout}; give it a release for this machine")

    async def _upload(self, environment: BaseEnvironment, content: bytes, path: str) -> None:
        with TemporaryDirectory() as folder:
            (file := Path(folder, "file")).write_bytes(content)
            await self._upload_agent_owned_file(environment, file, path)

    def _log(self, name: str) -> str:
        return shlex.quote(str(self.environment_logs_dir / name))

    def _words(self) -> list[str]:
        # The environment is the task's own and is thrown away, so nothing asks.
        words = [PROGRAM, "run", "-", "--format", "rows", "--mode", "sovereign", "--trust", "--brief-add", BRIEF]
        if self.model_name:
            words += ["--model", self.model_name]
        if self.options.reasoning_effort:
            words += ["--effort", self.options.reasoning_effort]
        if self.options.disable_web_search:
            words += ["--block-tools", "WebFetch", "WebSearch", "Browser"]
        return words + shlex.split(self.options.flags)

    def _variables(self) -> dict[str, str]:
        connection = self.model_connection
        variables = dict(connection.env)
        if address := connection.user_supplied_base_url:
            prefix, slash, _ = (self.model_name or "").partition("/")
            family = prefix if slash else connection.provider
            variables[ADDRESS_VARIABLES.get(family, f"MERCURY_{family}_API_BASE".upper().replace("-", "_"))] = address
        return variables

    @base.with_prompt_template
    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        # "/health returns 500" would be read as a slash command.
        self._instruction = f"Task: {instruction}" if instruction.lstrip().startswith("/") else instruction
        await self._upload(environment, self._instruction.encode(), str(self.environment_logs_dir / "instruction.md"))
        prompt, rows, errors, pid = map(self._log, ("instruction.md", ROWS, "stderr.txt", "pid"))
        command = f"echo $$ >{pid}; exec {shlex.join(self._words())} <{prompt} >{rows} 2>{errors}"
        try:
            ended = await environment.exec(command, env=self._variables())
        except asyncio.CancelledError:
            # At a time-out Harbor only stops waiting, and Mercury would go on working and spending during the grading.
            wait = "for _ in $(seq 20); do kill -0 $pid || exit 0; sleep 1; done"
            await environment.exec(f"pid=$(cat {pid}); kill $pid; {wait}; kill -9 $pid")
            raise
        if ended.return_code == 0:
            return
        outcome = row_of("outcome", parse_rows((await environment.exec(f"tail -n 5 {rows}")).stdout or ""))
        if not outcome:
            said = (await environment.exec(f"tail -n 20 {errors}")).stdout
            raise base.NonZeroAgentExitCodeError(f"Mercury exited with {ended.return_code}: {said}")
        # A limit is an ordinary end, and the task is graded as it stands.
        if outcome["status"] in ("failed", "refused", "interrupted"):
            error = outcome.get("error", {})
            kind = ERRORS.get(outcome["status"]) or ERRORS.get(error.get("class"), base.NonZeroAgentExitCodeError)
            raise kind(error.get("message", outcome["status"]))

    def populate_context_post_run(self, context: AgentContext) -> None:
        file = self.logs_dir / ROWS
        rows = parse_rows(file.read_text("utf-8", errors="replace")) if file.exists() else []
        if not row_of("session", rows):
            return
        outcome, trajectory = row_of("outcome", rows), trajectory_of(self._instruction, rows)
        context.model_usage = usage_of(outcome, trajectory)
        for field in ("n_input_tokens", "n_cache_tokens", "n_output_tokens", "cost_usd"):
            parts = [getattr(used, field) for used in context.model_usage.values()]
            setattr(context, field, None if None in parts else sum(parts))
        context.metadata = {"status": outcome.get("status", "killed")}
        trajectory.final_metrics = FinalMetrics(
            total_prompt_tokens=context.n_input_tokens,
            total_cached_tokens=context.n_cache_tokens,
            total_completion_tokens=context.n_output_tokens,
            total_cost_usd=context.cost_usd,
            total_steps=len(trajectory.steps),
        )
        (self.logs_dir / "trajectory.json").write_text(json.dumps(trajectory.to_json_dict(), indent=2))

"""A Harbor environment that needs no container engine: each trial gets an sshd on loopback, inside bubblewrap.

Harbor has an SSH transport, but no environment that is only an SSH host. This joins the two.
"""

import asyncio
import shlex
import socket
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.environments.ssh import SSHAccess, run_local, stop_process, wait_for_ssh
from harbor.environments.tar_transfer import extract_dir_from_bytes, pack_dir_to_bytes
from harbor.models.asp import ASPConfig

SLOW = 600

# An empty root in memory, with the system's programs read-only. Without CAP_SYS_ADMIN, root cannot undo that.
WALLS = """
    --unshare-pid --unshare-ipc --unshare-uts --die-with-parent --new-session --clearenv --dev /dev --proc /proc
    --ro-bind /usr /usr --ro-bind /etc /etc --tmpfs /usr/local --dir /usr/local/bin
    --symlink usr/bin /bin --symlink usr/sbin /sbin --symlink usr/lib /lib --symlink usr/lib64 /lib64
    --dir /root --dir /run/sshd --perms 1777 --dir /tmp --perms 777 --dir /app
    --cap-drop ALL --cap-add CAP_SETUID --cap-add CAP_SETGID --cap-add CAP_SYS_CHROOT --cap-add CAP_CHOWN
    --cap-add CAP_DAC_OVERRIDE --cap-add CAP_FOWNER --cap-add CAP_KILL
""".split()


class SshEnvironment(BaseEnvironment):
    capabilities = EnvironmentCapabilities()

    def __init__(self, *args, walls: str = "", **kwargs):
        """`walls` has more flags for bubblewrap."""
        self.walls = WALLS + shlex.split(walls)
        self.held = AsyncExitStack()
        super().__init__(*args, **kwargs)

    @staticmethod
    def type() -> str:
        return "loopback-ssh"

    def _validate_definition(self):
        pass

    async def start(self, force_build):
        keys = self.held.enter_context(TemporaryDirectory())
        for name in ("host", "user"):
            await run_local("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", f"{keys}/{name}")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        options = [f"ListenAddress=127.0.0.1:{port}", "AuthorizedKeysFile=/keys/user.pub", "StrictModes=no"]
        sshd = ["/usr/sbin/sshd", "-D", "-f", "/dev/null", "-h", "/keys/host", *(f"-o{each}" for each in options)]
        server = await asyncio.create_subprocess_exec("bwrap", *self.walls, "--ro-bind", keys, "/keys", *sshd)
        self.held.push_async_callback(stop_process, server)

        host_key = " ".join(Path(keys, "host.pub").read_text().split()[:2])
        login = {"host": "127.0.0.1", "port": port, "user": "root", "identity": {"file": f"{keys}/user"}}
        config = ASPConfig(version="0", transport="ssh", connection={**login, "host_key": host_key}, workspace="/app")
        self.ssh = await self.held.enter_async_context(SSHAccess(config))
        await wait_for_ssh(self.ssh)
        await self.ensure_dirs(["/logs/agent", "/logs/verifier", "/logs/artifacts"])
        await self._upload_environment_dir_after_start()

    async def stop(self, delete):
        await self.held.aclose()

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        exports = "".join(
            f"export {name}={shlex.quote(value)}\n" for name, value in (self._merge_env(env) or {}).items()
        )
        shell = 'bash -c "$(cat)" 2>&1'
        if (user := self._resolve_user(user)) not in (None, "root"):
            shell = f"HOME=/tmp setpriv --reuid {user} --regid nogroup --clear-groups {shell}"
        async with self.ssh.process(shell) as process, asyncio.timeout(timeout_sec):
            said, _ = await process.communicate(f"cd {shlex.quote(cwd or '/app')}\n{exports}{command}".encode())
        return ExecResult(stdout=said.decode(errors="replace"), return_code=process.returncode)

    async def upload_file(self, source_path, target_path):
        await self.ssh.run(f"cat >{shlex.quote(target_path)}", input=Path(source_path).read_bytes(), timeout=SLOW)

    async def upload_dir(self, source_dir, target_dir):
        folder, archive = shlex.quote(target_dir), pack_dir_to_bytes(source_dir).getvalue()
        await self.ssh.run(f"mkdir -p {folder} && tar -xC {folder} --no-overwrite-dir", input=archive, timeout=SLOW)

    async def download_file(self, source_path, target_path):
        Path(target_path).write_bytes(await self.ssh.run(f"cat {shlex.quote(source_path)}", timeout=SLOW))

    async def download_dir(self, source_dir, target_dir):
        extract_dir_from_bytes(await self.ssh.run(f"tar -cC {shlex.quote(source_dir)} .", timeout=SLOW), target_dir)

// Which side of Flow's sandbox a program belongs on, before its row has looked at the arguments.
import { isAmong } from "./values.ts";

/** `inside` runs code that nobody has read. `outside` is understood, and would not work confined. */
export type Side = "inside" | "outside" | "either";

/** They keep logins and state of their own in the home, or manage the machine. */
const OUTSIDE = "gh glab hub tea ssh scp sftp rsync rclone gpg docker podman nerdctl buildah docker-compose "
  + "podman-compose finch skopeo crane kubectl oc helm aws gcloud gsutil az doctl fly flyctl heroku ollama "
  + "systemctl launchctl service apt apt-get dnf yum zypper apk brew sudo doas mercury";

/** Among the programs that work on files, these also take code, or write where their rows cannot tell. */
const PROGRAMMABLE = "ed ex vi vim nvim nano emacs rename pandoc convert magick mogrify ffmpeg patch";

/** They add nothing to the program that they start, or to git. */
const PLAIN = "env time gtime timeout gtimeout nice ionice stdbuf arch builtin command exec nohup setsid xargs gxargs "
  + "flock taskset watch jobs kill pkill killall curl wget git";

export function usualSide(name: string, worksOnFiles: boolean): Side {
  if (isAmong(name, OUTSIDE)) return "outside";
  return isAmong(name, PLAIN) || (worksOnFiles && !isAmong(name, PROGRAMMABLE)) ? "either" : "inside";
}
